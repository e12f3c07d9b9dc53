#!/usr/bin/env python3
"""Checks `fbdsim serve` with two independent clients, mbpoll and pymodbus, on loopback.

Usage: modbus_clients.py FBDSIM
"""

import re
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Protocol

from pymodbus.client import ModbusTcpClient

HOST = "127.0.0.1"
PATIENCE_SECONDS = 30.0
PROJECT = Path(__file__).with_name("conveyor.xml")

# The built-in tank, as `fbdsim addresses tank` lists it.
START_TRANSFER = 8192
TRANSFER_RUNNING = 2
LEVEL = 2050
# The project's %IX0.1, %IX0.2 and %QX0.0.
START_BUTTON = 1
STOP_BUTTON = 2
MOTOR = 0


class Client(Protocol):
    def write_coil(self, port: int, offset: int, value: bool) -> None: ...
    def read_discrete_input(self, port: int, offset: int) -> bool: ...
    def read_real(self, port: int, offset: int) -> float: ...


class Mbpoll:
    def ask(self, port: int, table: str, offset: int, *values: str) -> str:
        flags = ["-0", "-1", "-B", "-o", "10", "-p", str(port), "-t", table, "-r", str(offset)]
        return subprocess.run(["mbpoll", *flags, HOST, *values], check=True, capture_output=True, text=True).stdout

    def read(self, port: int, table: str, offset: int) -> float:
        (value,) = re.findall(rf"^\[{offset}\]:\s+(\S+)", self.ask(port, table, offset), re.MULTILINE)
        return float(value)

    def write_coil(self, port: int, offset: int, value: bool) -> None:
        self.ask(port, "0", offset, str(int(value)))

    def read_discrete_input(self, port: int, offset: int) -> bool:
        return self.read(port, "1", offset) == 1

    def read_real(self, port: int, offset: int) -> float:
        return self.read(port, "4:float", offset)


class Pymodbus:
    def write_coil(self, port: int, offset: int, value: bool) -> None:
        with ModbusTcpClient(HOST, port=port) as client:
            require(not client.write_coil(offset, value).isError(), f"coil {offset} is written")

    def read_discrete_input(self, port: int, offset: int) -> bool:
        with ModbusTcpClient(HOST, port=port) as client:
            return bool(client.read_discrete_inputs(offset).bits[0])

    def read_real(self, port: int, offset: int) -> float:
        with ModbusTcpClient(HOST, port=port) as client:
            registers = client.read_holding_registers(offset, count=2).registers
            value = client.convert_from_registers(registers, client.DATATYPE.FLOAT32)
            assert isinstance(value, float)
            return value


def require(holds: bool, claim: str) -> None:
    if not holds:
        sys.exit(f"failed: {claim}")


def wait_until(holds: Callable[[], bool], claim: str) -> None:
    deadline = time.monotonic() + PATIENCE_SECONDS
    while not holds():
        require(time.monotonic() < deadline, claim)
        time.sleep(0.05)


@contextmanager
def serving(fbdsim: str, diagram: str, flag: str, *others: str) -> Iterator[int]:
    """Gives the port that the system chose."""
    command = [fbdsim, "serve", diagram, flag, f"{HOST}:0", *others]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            assert server.stdout is not None
            line = next((line for line in server.stdout if "listening" in line), "")
            require(f"listening on {HOST}:" in line, f"{diagram} is served")
            yield int(line.rsplit(":", 1)[1])
        finally:
            server.terminate()


def start_a_pump(fbdsim: str, client: Client) -> None:
    with serving(fbdsim, "tank", "--modbus") as port:
        level = client.read_real(port, LEVEL)
        require(49.0 < level < 51.0, f"the level starts near 50, and is {level}")
        require(not client.read_discrete_input(port, TRANSFER_RUNNING), "the pump stands at first")
        client.write_coil(port, START_TRANSFER, True)
        wait_until(lambda: client.read_discrete_input(port, TRANSFER_RUNNING), "the pump runs")
        wait_until(lambda: client.read_real(port, LEVEL) < 48.5, "the pump draws the level down")


def drive_an_imported_project(fbdsim: str, client: Client) -> None:
    with serving(fbdsim, str(PROJECT), "--field") as port:
        require(not client.read_discrete_input(port, MOTOR), "the motor stands at first")
        client.write_coil(port, START_BUTTON, True)
        wait_until(lambda: client.read_discrete_input(port, MOTOR), "the motor starts")
        client.write_coil(port, START_BUTTON, False)
        client.write_coil(port, STOP_BUTTON, True)
        wait_until(lambda: not client.read_discrete_input(port, MOTOR), "the motor stops")


def main() -> None:
    require(len(sys.argv) == 2, "the one argument is the fbdsim executable")
    clients: list[Client] = [Mbpoll(), Pymodbus()]
    for check in (start_a_pump, drive_an_imported_project):
        for client in clients:
            check(sys.argv[1], client)
            print(f"ok   {type(client).__name__}: {check.__name__}", flush=True)


if __name__ == "__main__":
    main()
