"""The gateway itself: its daemon, service, secrets, clock, disk and store."""

import os
import shlex
import shutil
import stat
import subprocess
from collections.abc import Iterator
from contextlib import suppress
from datetime import timedelta
from pathlib import Path
from tempfile import TemporaryFile

from alerts.health import is_low
from farm.clock import from_micros
from farm.errors import Failure
from gateway.checks.results import Patient, Result, fail, failure, ok, warn
from gateway.setup import installing
from gateway.setup.files import named_files
from gateway.setup.gaps import gaps
from gateway.setup.unit import service_for
from sensors.stamps import EARLIEST
from store.damage import check
from store.database import FILE_NAME, Damaged

LOG = "read its log: journalctl -u cropsentry"
SET_CLOCK = "give it a network and run `sudo timedatectl set-ntp true`; with no network, fit a clock battery"
UNFIT = {
    "its files are lost at each boot": ("tmpfs", "ramfs"),
    "SQLite cannot lock files over a network": ("nfs", "smb", "cifs", "9p", "v9fs"),
}


def config(patient: Patient) -> Iterator[Result]:
    yield ok(f"{patient.config_path} is valid")
    yield from (warn(*gap) for gap in gaps(patient.config, patient.now))
    for each in named_files(patient.config):
        if each.is_secret and each.path.exists() and each.path.stat().st_mode & stat.S_IROTH:
            yield warn(f"every user can read {each.path}", f"chmod 600 {shlex.quote(str(each.path))}")


def daemon(patient: Patient) -> Iterator[Result]:
    service = service_for(patient.config_path)
    if installed := installing.is_installed(service, installing.MACHINE):
        yield from (failure(each, "") for each in installing.misfits(service, installing.MACHINE))
    if not patient.health and installed:
        yield fail("the service is not running", f"run `sudo systemctl start cropsentry`, and {LOG}")
    elif not (health := patient.health):
        yield warn(
            "it is not running", "run `cropsentry run`, or `cropsentry install-service` for every boot"
        )
    else:
        for problem in health.problems:
            yield Result("fail" if problem.vital else "warn", f"{problem.part}: {problem.reason}", LOG)
        if health.ready:
            yield ok("it is running, and ready")


def clock(patient: Patient) -> Iterator[Result]:
    farm, now = patient.config.farm, patient.now
    reads = f"it reads {farm.show_time(now)} in {farm.timezone}"
    written = from_micros(EARLIEST)
    with suppress(OSError):
        written = max(written, from_micros((patient.config.state_dir / FILE_NAME).stat().st_mtime_ns // 1000))
    if _output("timedatectl", "show", "--value", "--property=NTPSynchronized") == "yes":
        yield ok(f"{reads}, from a time server")
    elif now < written - timedelta(minutes=10):
        yield fail(f"{reads}, but it has been {farm.show_time(written)} already", SET_CLOCK)
    else:
        yield warn(f"{reads}, and no time server is known to have set it", f"if that is wrong, {SET_CLOCK}")


def disk(patient: Patient) -> Iterator[Result]:
    for key, folder in (each for each in named_files(patient.config) if each.is_written):
        existing = next(each for each in (folder, *folder.parents) if os.path.exists(each))  # noqa: PTH110
        try:
            with TemporaryFile(dir=existing, buffering=0) as file:
                file.write(b"\0")
                os.fsync(file)
        except OSError as error:
            fix = f"check its owner and `dmesg`, since a failing card turns read-only, or change {key}"
            yield fail(f"cannot write in {existing}: {error.strerror}", fix)
            continue
        usage, kind = shutil.disk_usage(existing), _output("stat", "--file-system", "--format=%T", existing)
        room = f"{folder} has {usage.free / 1e9:,.1f} GB free"
        unfit = next((why for why, kinds in UNFIT.items() if kind.startswith(kinds)), None)
        if is_low(usage.free, usage.total):
            yield fail(room, "delete something, or lower photos.disk_budget_mb or storage.backups_kept")
        elif unfit and key == "state_dir":
            yield warn(f"{folder} is on {kind}, so {unfit}", "move state_dir to a local disk")
        else:
            yield ok(room)


def store(patient: Patient) -> Iterator[Result]:
    if not patient.has_store:
        yield ok("there is none yet; the daemon will make it")
        return
    try:
        with patient.store() as db:
            check(db, thorough=False)
            yield ok(f"its {Path(db.filename).stat().st_size / 1e6:,.1f} MB are sound")
    except Damaged as error:
        yield fail(
            str(error).partition(";")[0], "restart the daemon, which sets it aside and saves what it can"
        )
    except Failure as error:
        yield failure(error, "check the disk, and who owns state_dir")


def _output(*command: str | Path) -> str:
    try:
        return subprocess.run(command, capture_output=True, text=True, timeout=10).stdout.strip()
    except (OSError, subprocess.TimeoutExpired):
        return ""
