"""Time and peak memory of training from the store of a farm that `big_farm.py` has built.

python benchmarks/big_training.py FARM

It works on a copy. Each field is scouted for late blight on 18 days of each of five years, at random.
"""

import os
import shutil
import subprocess
import sys
import tomllib
from datetime import UTC, datetime, timedelta
from itertools import product
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory

CROPSENTRY = Path(sys.executable).with_name("cropsentry")
COMMANDS = ("train weather", "train outbreaks visits.csv --at-least 1")


def write_visits(folder):
    fields, random = tomllib.loads((folder / "config.toml").read_text())["fields"], Random(0)
    today = datetime.now(UTC).date()
    rows = [
        f"{today - timedelta(365 * year + 7 * week)},{field},late_blight,{random.random() < 0.3:d}\n"
        for field, year, week in product(fields, range(5), range(1, 19))
    ]
    (folder / "visits.csv").write_text("date,field,disease,score\n" + "".join(rows))


def main(farm):
    with TemporaryDirectory() as scratch:
        folder = shutil.copytree(
            farm, Path(scratch) / "farm", ignore=shutil.ignore_patterns("*.sock", "backups")
        )
        write_visits(folder)
        for command in COMMANDS:
            process = subprocess.Popen([CROPSENTRY, *command.split()], cwd=folder, stdout=sys.stderr)
            _, status, usage = os.wait4(process.pid, 0)
            assert not status, f"{command} failed"
            print(
                f"{command}: {usage.ru_utime + usage.ru_stime:.0f} s of CPU, {usage.ru_maxrss / 1024:.0f} MB"
            )


if __name__ == "__main__":
    main(sys.argv[1]) if len(sys.argv) == 2 else sys.exit(__doc__)
