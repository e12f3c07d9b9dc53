#!/usr/bin/env python3
"""Checks fbdsim as a Modbus client, on loopback: against pymodbus, and against another fbdsim as its plant.

Usage: modbus_devices.py FBDSIM
"""

import csv
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from pymodbus.client import ModbusTcpClient
from pymodbus.exceptions import ModbusException
from pymodbus.server import StartTcpServer
from pymodbus.simulator import DataType, SimData, SimDevice

from modbus_clients import HOST, Pymodbus, require, serving, wait_until

UNIT = 7
DIAGRAM = f"""
diagram Doubler {{
    in  level: REAL
    in  many[200]: INT
    out is_lost = IS_BAD(level) at %IX0.0
    out seen = level at %ID0

    device pymodbus("{HOST}:1", unit: {UNIT}, poll: T#20ms, timeout: T#300ms, words: "low first") {{
        read(level, holding_register: 0, raw: [0, 1000], scaled: [0.0, 100.0])
        read(many, holding_register: 100)
        write(2.0 * level + many[199], holding_register: 10)
    }}
}}
"""


def be_the_device(port: int, level: int) -> None:
    registers = [level] + [0] * 298 + [1]
    StartTcpServer(SimDevice(UNIT, SimData(0, values=registers, datatype=DataType.REGISTERS)), address=(HOST, port))


@contextmanager
def device(port: int, level: int) -> Iterator[None]:
    """A pymodbus server in a process of its own, which is killed at the end."""
    with subprocess.Popen([sys.executable, __file__, "--device", str(port), str(level)]) as process:
        try:
            wait_until(lambda: written_to(port) is not None, "pymodbus serves")
            yield
        finally:
            process.kill()


def written_to(port: int) -> float | None:
    with (
        suppress(ModbusException, OSError),
        socket.create_connection((HOST, port)),
        ModbusTcpClient(HOST, port=port) as it,
    ):
        registers = it.read_holding_registers(10, count=2, device_id=UNIT).registers
        value = it.convert_from_registers(registers, it.DATATYPE.FLOAT32, word_order="little")
        assert isinstance(value, float)
        return value
    return None


def free_port() -> int:
    with socket.create_server((HOST, 0)) as probe:
        return int(probe.getsockname()[1])


def replay(fbdsim: str, *arguments: str) -> list[list[str]]:
    done = subprocess.run([fbdsim, "run", *arguments], check=True, capture_output=True, text=True)
    return list(csv.reader(done.stdout.splitlines()))[1:]


def outlast_a_restart(fbdsim: str, folder: Path) -> None:
    port, diagram, recording = free_port(), folder / "doubler.fbd", folder / "doubler.jsonl"
    diagram.write_text(DIAGRAM)
    link = ["--connect", "--device", f"pymodbus={HOST}:{port}"]

    with device(port, 250), serving(fbdsim, str(diagram), "--modbus", *link) as own:
        require(not Pymodbus().read_discrete_input(own, 0), "the level is read before the first scan")
        time.sleep(0.5)
        require(written_to(port) == 0.0, "nothing is written without --write")

    with serving(fbdsim, str(diagram), "--modbus", *link, "--write", "--record", str(recording)) as own:
        for level in (250, 400):
            wait_until(lambda: Pymodbus().read_discrete_input(own, 0), "the level is bad while the device is away")
            with device(port, level):
                expected = level / 5 + 1
                wait_until(lambda: written_to(port) == expected, "the device is read and written")  # noqa: B023
        wait_until(lambda: Pymodbus().read_discrete_input(own, 0), "the level turns bad when the device is killed")

    rows = replay(fbdsim, str(diagram), "--inputs", str(recording), "--watch", "seen", "--rows", "changes")
    seen = [value for _, value in rows]
    require(seen == ["#N/A", "25", "#N/A", "40", "#N/A"], f"the run replays with no device, and shows {seen}")


def control_another_fbdsim(fbdsim: str, folder: Path) -> None:
    """The plant starts with too little steam pressure, so only the controls can bring the steam flow back."""
    source = Path(__file__).parent.parent / "diagrams/cascade.fbd"
    plant, recording = folder / "plant.fbd", folder / "controls.jsonl"
    plant.write_text(source.read_text().replace("pressure: REAL = 4.0", "pressure: REAL = 2.0"))
    with serving(fbdsim, str(plant), "--field", "--top", "Exchanger") as port:
        link = ["--connect", "--write", "--device", f"exchanger={HOST}:{port}", "--record", str(recording)]
        subprocess.run([fbdsim, "serve", "cascade", "--top", "Controls", "--scans", "240", *link], check=True)
    rows = replay(fbdsim, "cascade", "--inputs", str(recording), "--watch", "steam_flow,valve")
    (first_flow, _), (flow, valve) = ((float(row[1]), float(row[2])) for row in (rows[0], rows[-1]))
    require(
        first_flow < 30.0 and flow > 35.0 and valve > 45.0, f"the steam went from {first_flow} to {flow}, at {valve}%"
    )


def main() -> None:
    if sys.argv[1:2] == ["--device"]:
        return be_the_device(int(sys.argv[2]), int(sys.argv[3]))
    require(len(sys.argv) == 2, "the one argument is the fbdsim executable")
    for check in (outlast_a_restart, control_another_fbdsim):
        with tempfile.TemporaryDirectory() as folder:
            check(sys.argv[1], Path(folder))
        print(f"ok   {check.__name__}", flush=True)


if __name__ == "__main__":
    main()
