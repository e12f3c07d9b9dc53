#!/usr/bin/env python3
"""Builds the web page into a folder of static files. docs/browser.md says what it needs."""

import argparse
import gzip
import json
import shutil
import subprocess
import sys
from pathlib import Path

WEB = Path(__file__).resolve().parent
TARGET = "wasm32-unknown-unknown"
# As much as on a desktop, since the limits on nesting count on it.
STACK_BYTES = 8 << 20


def output_of(*command: str) -> str:
    return subprocess.run(command, cwd=WEB.parent, check=True, stdout=subprocess.PIPE, text=True).stdout


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", nargs="?", type=Path, help="where the page goes (default: target/page)")
    chosen: Path | None = parser.parse_args().folder

    version = output_of("cargo", "pkgid", "wasm-bindgen").strip().rpartition("@")[2]
    if not shutil.which("wasm-bindgen") or output_of("wasm-bindgen", "--version").split()[1] != version:
        sys.exit(f"wasm-bindgen {version} is needed: cargo install wasm-bindgen-cli --version {version}")
    built = Path(json.loads(output_of("cargo", "metadata", "--no-deps", "--format-version", "1"))["target_directory"])
    folder = (chosen or built / "page").resolve()

    build = ["cargo", "rustc", "--locked", "--lib", "--crate-type", "cdylib", "--profile", "web", "--target", TARGET]
    output_of(*build, "--", f"-Clink-arg=-zstack-size={STACK_BYTES}")
    bind = ["wasm-bindgen", "--target", "web", "--remove-name-section", "--out-dir", str(folder)]
    output_of(*bind, str(built / TARGET / "web" / "fbdsim.wasm"))

    program = folder / "fbdsim_bg.wasm"
    packed = gzip.compress(program.read_bytes(), mtime=0)
    # Some servers would unpack a file whose name ends in .gz, and others would not.
    (folder / "fbdsim.wasm.packed").write_bytes(packed)
    program.unlink()
    for file in [WEB / "index.html", *WEB.glob("*.js")]:
        shutil.copy(file, folder)
    print(f"The page is in {folder}. Its program is {len(packed) / 1e6:.2f} MB.")


if __name__ == "__main__":
    try:
        main()
    except subprocess.CalledProcessError as failure:
        sys.exit(failure.returncode)
