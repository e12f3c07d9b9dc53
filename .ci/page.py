#!/usr/bin/env python3
"""Uses the web page in Chromium, served on loopback from a sub-path. Places on the screen are those at 1366 by 768.

Usage: page.py FOLDER FBDSIM
"""

import functools
import http.server
import io
import shutil
import subprocess
import sys
import tempfile
import threading
import zipfile
from pathlib import Path

from playwright.sync_api import Browser, Page, expect, sync_playwright

from modbus_clients import HOST, require

MOST_BYTES = 5_000_000
SQUARE, OTHER_SQUARE = (203, 397), (63, 247)
FILE_MENU, EXPORT_CSV = (24, 15), (70, 277)
LIBRARY = "block Seven { out n: INT = 7 }"


class QuietHandler(http.server.SimpleHTTPRequestHandler):
    def log_message(self, format: str, *args: object) -> None:
        pass


class Visit:
    """One tab in an empty profile."""

    def __init__(self, browser: Browser, address: str, fragment: str = "") -> None:
        self.faults: list[str] = []
        context = browser.new_context(viewport={"width": 1366, "height": 768}, has_touch=True)
        own = (address, "blob:", "data:")
        context.on("request", lambda it: None if it.url.startswith(own) else self.faults.append(it.url))
        self.page: Page = context.new_page()
        self.page.on("pageerror", lambda error: self.faults.append(str(error)))
        self.page.goto(address + fragment)
        self.wait_for_start()

    def wait_for_start(self) -> None:
        self.page.wait_for_selector("#notice", state="hidden", timeout=120_000)
        self.settle()

    def settle(self) -> None:
        """egui may need a few frames to lay a dialog out, however long they take."""
        self.page.wait_for_timeout(300)
        for _ in range(8):
            self.page.evaluate("new Promise(requestAnimationFrame)")

    def click(self, place: tuple[int, int]) -> None:
        self.page.mouse.move(*place)
        self.settle()
        self.page.mouse.click(*place)
        self.settle()

    def press(self, *keys: str) -> None:
        for key in keys:
            self.page.keyboard.press(key)
            self.settle()

    def press_long(self, place: tuple[int, int]) -> None:
        session = self.page.context.new_cdp_session(self.page)
        finger = [{"x": place[0], "y": place[1]}]
        session.send("Input.dispatchTouchEvent", {"type": "touchStart", "touchPoints": finger})
        for _ in range(3):
            self.settle()
        session.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})
        self.settle()

    def download(self, key: str) -> Path:
        with self.page.expect_download(timeout=120_000) as started:
            self.press(key)
        return started.value.path()

    def expect_title(self, start: str) -> None:
        expect(self.page).to_have_title(f"{start} - fbdsim", timeout=60_000)

    def end(self) -> None:
        require(not self.faults, f"the page failed, or asked for something elsewhere: {self.faults}")
        self.page.context.close()


def check_a_game_replays_on_the_desktop(visit: Visit, fbdsim: str, scratch: Path) -> None:
    visit.press_long(OTHER_SQUARE)
    visit.click(SQUARE)
    visit.page.wait_for_timeout(2000)
    visit.press("F7", "Control+Shift+E")
    recording = shutil.copy(visit.download("Enter"), scratch / "game.jsonl")
    visit.click(FILE_MENU)
    visit.click(EXPORT_CSV)
    theirs = visit.download("Enter").read_text().splitlines()

    columns = theirs[0].split(",")
    command = [fbdsim, "run", "minesweeper", "--inputs", str(recording), "--watch", ",".join(columns[1:])]
    ours = subprocess.run([*command, "--rows", "all"], check=True, capture_output=True, text=True).stdout.splitlines()
    require(ours == theirs, "the desktop replays the browser's recording to another trace")
    last = dict(zip(columns, ours[-1].split(","), strict=True))
    require(last["mines_left"] == "59", f"a long press set no flag: {last}")
    require(last["elapsed"] != ours[1].split(",")[columns.index("elapsed")], f"a click started no game: {last}")


def check_a_zipped_folder_opens_and_outlasts_a_reload(visit: Visit) -> None:
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        archive.writestr("work/lib.fbd", LIBRARY)
        archive.writestr("work/main.fbd", 'use "lib"\ndiagram Zipped { out n = Seven() }')
    visit.press("Control+o", "Shift+Tab", "Shift+Tab")
    with visit.page.expect_file_chooser() as picker:
        visit.press("Enter")
    picker.value.set_files({"name": "work.zip", "mimeType": "application/zip", "buffer": packed.getvalue()})
    visit.expect_title("Zipped")
    visit.settle()
    visit.page.reload()
    visit.wait_for_start()
    visit.expect_title("Zipped")


def check_unsaved_work_outlasts_a_reload(visit: Visit) -> None:
    start_in_ladder, recover = (315, 406), (510, 399)
    visit.click(start_in_ladder)
    visit.expect_title("SealInExercise (not saved)")
    visit.page.reload()
    visit.wait_for_start()
    visit.click(recover)
    visit.expect_title("SealInExercise (not saved)")
    visit.press("Control+s")
    require("RUNG" in visit.download("Enter").read_text(), "the download lacks the work from before the reload")


def main() -> None:
    folder, fbdsim = Path(sys.argv[1]), sys.argv[2]
    size = sum(file.stat().st_size for file in folder.iterdir())
    require(size < MOST_BYTES, f"the page has {size} bytes")
    server = http.server.ThreadingHTTPServer((HOST, 0), functools.partial(QuietHandler, directory=str(folder.parent)))
    threading.Thread(target=server.serve_forever, daemon=True).start()
    address = f"http://{HOST}:{server.server_port}/{folder.name}/"

    with sync_playwright() as playwright, tempfile.TemporaryDirectory() as scratch:
        chromium = shutil.which("chromium")
        browser = playwright.chromium.launch(executable_path=chromium, args=["--enable-unsafe-swiftshader"])
        visit = Visit(browser, address)
        check_a_game_replays_on_the_desktop(visit, fbdsim, Path(scratch))
        check_a_zipped_folder_opens_and_outlasts_a_reload(visit)
        visit.end()
        visit = Visit(browser, address, "#open=course/02_seal_in")
        check_unsaved_work_outlasts_a_reload(visit)
        visit.end()

        page = playwright.chromium.launch(executable_path=chromium, args=["--disable-3d-apis"]).new_page()
        page.goto(address)
        expect(page.get_by_role("status")).to_contain_text("needs WebGL")
    print(f"The page has {size} bytes, and works.")


if __name__ == "__main__":
    main()
