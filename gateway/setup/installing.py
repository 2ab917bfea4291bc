"""Putting the service on a machine, and finding where an installed one no longer fits its config."""

import os
import shlex
import subprocess
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from farm.errors import BadInput, Failure
from gateway.daemon.lock import is_running
from gateway.setup.files import named_files
from gateway.setup.unit import HOME, Service, is_hidden
from store.database import FILE_NAME

NAME = "cropsentry"
UNIT = "etc/systemd/system/cropsentry.service"
COMMAND = "usr/local/bin/cropsentry"
USER = "etc/sysusers.d/cropsentry.conf"
POLKIT = "etc/polkit-1/rules.d/50-cropsentry.rules"
CREDENTIALS = "run/credentials/cropsentry.service"
MACHINE = Path("/")

BACKUPS = (f"{NAME}-", f".{NAME}-", ".lock", "lost+found")  # a folder that holds more is not ours to take
AGAIN = "run `cropsentry install-service`"
MARK = "Written by `cropsentry install-service`."

USER_TEXT = f"""\
# {MARK}
u cropsentry - "cropsentry" /var/cache/cropsentry
m cropsentry video
"""

POLKIT_TEXT = f"""\
// {MARK}
polkit.addRule(function (action, subject) {{
    if (action.id == "org.freedesktop.ModemManager1.Messaging" && subject.user == "cropsentry")
        return polkit.Result.YES;
}});
"""

COMMAND_TEXT = """\
#!/bin/sh
# {mark}
[ "$(id -u)" = 0 ] || exec sudo "$0" "$@"
export CROPSENTRY_CONFIG={config}
case "$1" in
    init | install-service) exec {program} "$@" ;;
    run) echo "cropsentry: the service runs the daemon: sudo systemctl start cropsentry" >&2; exit 2 ;;
esac
# As the service's user, so that what is made in the state folder is the daemon's to change, but with root's
# reach, so that the secrets and the admin's own files can be opened.
export HOME=/var/cache/cropsentry PYTHONDONTWRITEBYTECODE=1
exec setpriv --reuid={uid} --regid={gid} --keep-groups --securebits=+no_setuid_fixup \\
    --inh-caps=+dac_override --ambient-caps=+dac_override {program} "$@"
"""


def install(service: Service, root: Path) -> None:
    """Write everything under `root`. Whatever could be refused is, before the unit is touched."""
    unit, state = service.unit(), _under(root, service.config.state_dir)
    _check_places(service, root)
    _write(root / USER, USER_TEXT)
    _run("systemd-sysusers", f"--root={root}", str(root / USER))
    uid, gid = _ids(root)
    if (logins := _under(root, service.config.web.users_file)).exists():
        os.chown(logins, uid, gid)
    if barred := list(_barred(service, root)):
        raise BadInput("\n".join(barred))

    state.mkdir(mode=0o700, parents=True, exist_ok=True)
    _run("chown", "--recursive", "--no-dereference", f"{uid}:{gid}", str(state.resolve()))
    if folder := service.config.storage.backup_folder:
        with suppress(OSError):  # on a stick that is away, or has no owners
            (backups := _under(root, folder)).mkdir(mode=0o700, exist_ok=True)
            if all(each.name.startswith(BACKUPS) for each in backups.iterdir()):
                os.chown(backups, uid, gid)
    config, program = (shlex.quote(str(path)) for path in (service.config_path, service.program))
    command = COMMAND_TEXT.format(mark=MARK, config=config, program=program, uid=uid, gid=gid)
    _write(root / COMMAND, command, 0o755)
    if service.has_modem:
        _write(root / POLKIT, POLKIT_TEXT)
    _write(root / UNIT, unit)
    _run("systemctl", f"--root={root}", "enable", NAME)


def check_machine(service: Service) -> None:
    if not Path("/run/systemd/system").is_dir():
        raise Failure("this machine does not run systemd; have its own supervisor run `cropsentry run`")
    if os.geteuid():
        raise BadInput(
            f"this needs root; run: sudo {service.program} install-service --config {service.config_path}"
        )
    state = service.config.state_dir
    if is_running(state) and subprocess.run(["systemctl", "-q", "is-active", NAME]).returncode:
        raise Failure(f"a daemon that was started by hand is running on {state}; stop it first")


def start() -> None:
    """Returns once the daemon has said that it is ready."""
    _run("systemctl", "daemon-reload")
    _run("systemctl", "restart", NAME)


def is_installed(service: Service, root: Path) -> bool:
    """Whether the machine has a service, and it is for this config."""
    with suppress(OSError):
        return f"CROPSENTRY_CONFIG={shlex.quote(str(service.config_path))}\n" in (root / COMMAND).read_text()
    return False


def misfits(service: Service, root: Path) -> Iterator[str]:
    """Why a reload, or the next boot, would not do what the config says. Each ends with its fix."""
    if not is_installed(service, root) or not (root / UNIT).exists():
        yield f"no service is installed for {service.config_path}; {AGAIN}"
        return
    if set(service.unit().splitlines()) - set((root / UNIT).read_text().splitlines()):
        yield f"the service was installed for other secrets, folders or ports, or another release; {AGAIN}"
    with suppress(PermissionError):  # only root may look among polkit's rules
        if service.has_modem and not (root / POLKIT).exists():
            yield f"the service has no leave to use the modem; {AGAIN}"
    for name, path in service.credentials.items():
        with suppress(OSError):  # there are copies only while it runs
            if (root / CREDENTIALS / name).read_bytes() != path.read_bytes():
                yield f"{path} has changed since the service started; {AGAIN}"
    yield from _barred(service, root)
    (uid, gid), state = _ids(root), _under(root, service.config.state_dir)
    if (folder := service.config.storage.backup_folder) and not _may(_under(root, folder), uid, gid, os.W_OK):
        yield f"the service cannot write in {folder}; give {NAME} that folder, or name an empty one"
    with suppress(FileNotFoundError):  # the daemon's passing files
        if stray := next((path for path in state.rglob("*") if path.lstat().st_uid != uid), None):
            yield f"{stray} is not the service's own, so it cannot change it; {AGAIN}"


def _check_places(service: Service, root: Path) -> None:
    if not service.program.exists() or service.program == MACHINE / COMMAND:
        raise BadInput("the service needs cropsentry in a virtual environment, such as /opt/cropsentry")
    if (root / COMMAND).exists() and MARK.encode() not in (root / COMMAND).read_bytes():
        raise BadInput(f"{root / COMMAND} is not ours to replace; remove it")
    for key, path in named_files(service.config):
        if path.is_relative_to(HOME):
            raise BadInput(f"{key}: to the service, ~ is not your home; write the path in full")
    # The whole folder becomes the service's, so it must hold nothing else.
    state = _under(root, service.config.state_dir)
    held = {path.name for path in state.glob("*")} - {"lost+found", "models"}
    shared = any(
        path.is_relative_to(service.config.state_dir.resolve())
        for path in (service.config_path, service.program)
    )
    if shared or (held and FILE_NAME not in held):
        raise BadInput(f"{service.config.state_dir} holds other things; give state_dir a folder of its own")


def _barred(service: Service, root: Path) -> Iterator[str]:
    uid, gid = _ids(root)
    wanted, logins = dict.fromkeys(service.read, os.R_OK), service.config.web.users_file
    tops = [*service.shown, *filter(is_hidden, service.written)]  # above these, systemd makes its own folders
    for path in [*service.read, *service.written]:
        top = next((each for each in tops if path.is_relative_to(each)), MACHINE)
        wanted |= {folder: os.X_OK for folder in path.parents if folder.is_relative_to(top)}
    for path, right in wanted.items():
        # Under another root, the logins that were given to the service are that root's.
        if not _may(_under(root, path) if path == logins else path, uid, gid, right):
            name = shlex.quote(str(path))
            yield f"the service cannot read {path}; run `sudo chgrp {NAME} {name} && sudo chmod g+rX {name}`"


def _may(path: Path, uid: int, gid: int, right: int) -> bool:
    """Judged by the mode, since whoever asks can open more than the service. What is missing bars nobody."""
    if not path.exists():
        return True
    found = path.stat()
    return bool(found.st_mode >> (6 if found.st_uid == uid else 3 if found.st_gid == gid else 0) & right)


def _ids(root: Path) -> tuple[int, int]:
    for line in (root / "etc/passwd").read_text().splitlines():
        if line.startswith(f"{NAME}:"):
            return int(line.split(":")[2]), int(line.split(":")[3])
    raise Failure(f"there is no user {NAME} in {root / 'etc/passwd'}; {AGAIN}")


def _under(root: Path, path: Path) -> Path:
    return root / path.relative_to("/")


def _write(path: Path, text: str, mode: int = 0o644) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)
    path.chmod(mode)


def _run(*command: str) -> None:
    result = subprocess.run(command, capture_output=True, text=True)
    if result.returncode:
        raise Failure(f"`{shlex.join(command)}` failed: {result.stderr.strip()}")
