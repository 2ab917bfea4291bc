"""`cropsentry init`."""

import os
import shlex
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, Any

import typer

from farm.clock import system_clock
from farm.errors import BadInput, Failure
from farm.settings import LOOPBACK
from gateway.checks import network
from gateway.checks.results import Patient
from gateway.config import DEFAULT_PATH, Config, load_config
from gateway.options import ConfigOption
from gateway.setup import starter
from gateway.setup.gaps import gaps
from gateway.setup.questions import gather


def _flag(metavar: str, about: str) -> Any:
    return typer.Option(metavar=metavar, help=about)


def main(
    context: typer.Context,
    name: Annotated[str | None, _flag("TEXT", "The farm's name.")] = None,
    latitude: Annotated[str | None, _flag("DEGREES", "Negative in the south.")] = None,
    longitude: Annotated[str | None, _flag("DEGREES", "Negative in the west.")] = None,
    timezone: Annotated[
        str | None, _flag("ZONE", "By default the system's, if it fits the position.")
    ] = None,
    crop: Annotated[str | None, _flag("TEXT", "The first field's crop.")] = None,
    field: Annotated[str | None, _flag("NAME", "With --crop: that field's name.")] = None,
    planted: Annotated[str | None, _flag("DATE", "With --crop: such as 2026-06-20.")] = None,
    sensors: Annotated[str | None, _flag("NAMES", "With --crop: its sensors, with commas between.")] = None,
    phone: Annotated[str | None, _flag("NUMBER", "Whom to text, with the country code.")] = None,
    email: Annotated[str | None, _flag("ADDRESS", "Whom to e-mail.")] = None,
    language: Annotated[str | None, _flag("CODE", "With either: such as en or hi.")] = None,
    sms: Annotated[
        str | None, _flag("ROUTE", "With --phone: modem, or twilio with TWILIO_AUTH_TOKEN set.")
    ] = None,
    twilio_sid: Annotated[str | None, _flag("SID", "With --sms twilio: the account.")] = None,
    twilio_from: Annotated[str | None, _flag("NUMBER", "With --sms twilio: the sender.")] = None,
    smtp: Annotated[str | None, _flag("HOST[:PORT]", "With --email: the mail server.")] = None,
    smtp_from: Annotated[str | None, _flag("ADDRESS", "With --smtp: the sender.")] = None,
    smtp_username: Annotated[
        str | None, _flag("NAME", "With --smtp, and CROPSENTRY_SMTP_PASSWORD set.")
    ] = None,
    broker: Annotated[
        str | None, _flag("HOST[:PORT]", "A broker to use in place of the daemon's own.")
    ] = None,
    broker_username: Annotated[
        str | None, _flag("NAME", "With --broker, and CROPSENTRY_MQTT_PASSWORD set.")
    ] = None,
    mqtt_port: Annotated[
        int | None, typer.Option(min=1, max=65535, help="For the daemon's own broker.")
    ] = None,
    web_port: Annotated[int | None, typer.Option(min=1, max=65535, help="For the pages.")] = None,
    lan: Annotated[bool, typer.Option(help="Let the farm's network in, with new passwords.")] = True,
    ask: Annotated[bool, typer.Option(help="At a terminal, ask for what no flag gives.")] = True,
    force: Annotated[bool, typer.Option("--force", help="Set an existing config aside.")] = False,
    config: ConfigOption = None,
) -> None:
    """Write a short working config, and its secrets. With no terminal, give flags or pipe the answers in."""
    path = config or DEFAULT_PATH
    if path.is_dir():
        raise BadInput(f"{path} is a folder; name the file, as in {path / DEFAULT_PATH}")
    if path.exists() and not force:
        raise BadInput(f"{path} exists; edit it, name another with --config, or set it aside with --force")
    if (latitude is None) != (longitude is None):
        raise BadInput("give both --latitude and --longitude")
    folder, asking = path.absolute().parent, ask and sys.stdin.isatty()
    try:
        _check_writable(folder)
        position = latitude and f"{latitude} {longitude}".replace(",", ".")
        # With the position among the flags, stdin may be a script's own, and is left alone.
        piped = sys.stdin if ask and not (asking or position) else ()
        answers = gather(context.params | {"position": position}, asking, piped)
        usual = starter.usual_ports(path)
        mqtt_port, web_port = mqtt_port or usual[0], web_port or usual[1]

        folder.mkdir(parents=True, exist_ok=True)
        if lan and not answers["broker"]:
            starter.sensors_password(folder)
        password = starter.web_password(folder) if lan else None
        for key, file in starter.SECRET_FILES.items():
            if answers[key]:
                _write(folder / file, answers[key] + "\n", 0o600)
        _write(path, starter.config_text(answers, folder, lan, mqtt_port, web_port), 0o644)
    except OSError as error:
        raise Failure(f"cannot write {error.filename}: {error.strerror}") from error
    loaded = load_config(path)
    print(*_report(path, loaded, password), sep="\n")
    if asking:  # a script may be preparing a card far from the farm
        _try_servers(Patient(loaded, path, None, system_clock()))
    program, option = shlex.quote(str(Path(sys.argv[0]).absolute())), f"--config {shlex.quote(str(path))}"
    print("\nNext, run it here, or at every boot:")
    print(f"  {program} run {option}\n  sudo {program} install-service {option}")


def _try_servers(patient: Patient) -> None:
    mqtt = patient.config.mqtt
    tried = [network.try_broker(mqtt, "mqtt").show("broker")] if mqtt.host else []
    if tried := tried + [result.show("channels") for result in network.channels(patient)]:
        print("", *tried, sep="\n")


def _check_writable(folder: Path) -> None:
    """Before the questions, not after them."""
    existing = next(each for each in (folder, *folder.parents) if each.exists())
    if not os.access(existing, os.W_OK):
        raise Failure(f"cannot write in {existing}; use sudo, or name another place with --config")


def _write(path: Path, text: str, mode: int) -> None:
    if aside := starter.write_new(path, text, mode):
        print(f"The old {path.name} is now {aside}.")


def _report(path: Path, config: Config, password: str | None) -> Iterator[str]:
    mqtt, web = config.mqtt, config.web
    host = starter.lan_name() if web.is_exposed else LOOPBACK
    yield f"\nWrote {path}.\n"
    login = (
        f", as {mqtt.username} with the password {mqtt.password}" if mqtt.password and not mqtt.host else ""
    )
    yield f"Sensors publish to {mqtt.host or host}:{mqtt.tcp_port}{login}"
    if not mqtt.host and starter.free_port(starter.MQTT_PORT) == mqtt.port != starter.MQTT_PORT:
        yield f"Port {starter.MQTT_PORT} is taken. If a broker has it, `--broker localhost` uses that one."
    yield f"The pages are at http://{host}:{web.port}" + (
        f", for {starter.ADMIN} with the password {password}\n"
        "That one is not shown again; `cropsentry password` sets another."
        if password
        else ""
    )
    if notes := [f"- {gap.text}; {gap.fix}" for gap in gaps(config, system_clock())]:
        yield from ["\nTo know:", *notes]
