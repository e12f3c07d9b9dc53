#!/usr/bin/env python3
"""Has ABC decide claims from the gates that `fbdsim prove --aiger` writes, and compares the verdicts.

Usage: second_opinion.py FBDSIM
"""

import subprocess
import sys
import tempfile
from pathlib import Path

from modbus_clients import require

# Each claim that holds has a neighbour that does not, so that gates which say nothing would be noticed.
CLAIMS = [
    ("motor_starter", "not (contactor and tripped)", True),
    ("motor_starter", "not (contactor and start_button)", False),
    ("star_delta", "not (star and delta)", True),
    ("star_delta", "not (star and main)", False),
    ("traffic_light", "not (green_lamp and walk_lamp)", True),
    ("traffic_light", "not amber_lamp", False),
    ("batch", "mixer or not heater", True),
    ("batch", "not heater", False),
    ("tank", "has_liquid or not transfer.run", True),
    ("boiler", "not (tripped and fuel.energise)", True),
    ("boiler", "not tripped", False),
]


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        for diagram, claim, holds in CLAIMS:
            command = [sys.argv[1], "prove", diagram, "--always", claim, "--time", "5m"]
            command += ["--aiger", str(Path(scratch, "claim.aig"))]
            ours = subprocess.run(command, check=False, capture_output=True, text=True)
            require(ours.stdout.startswith("proved" if holds else "fails"), f"{claim}: {ours.stdout}{ours.stderr}")
            abc = ["berkeley-abc", "-c", "read claim.aig; pdr -T 300"]
            theirs = subprocess.run(abc, cwd=scratch, check=True, capture_output=True, text=True).stdout
            require(("Property proved" if holds else "was asserted") in theirs, f"{claim}: ABC says {theirs}")
    print(f"ABC agrees on {len(CLAIMS)} claims.")


if __name__ == "__main__":
    main()
