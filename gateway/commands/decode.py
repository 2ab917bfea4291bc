"""`cropsentry decode`."""

import sys
from datetime import UTC, datetime
from typing import Annotated

import typer

from farm.clock import format_time, from_micros, system_clock, to_micros
from farm.errors import BadInput
from gateway.config import load_config_if_any
from gateway.options import ConfigOption, print_json
from sensors.payloads.decoder import Decoder
from sensors.payloads.syntax import MAX_BYTES


def main(
    topic: Annotated[str, typer.Option(help="The MQTT topic that the payload came on.")],
    received: Annotated[
        str | None, typer.Option(metavar="TIME", help="When it arrived.", show_default="now")
    ] = None,
    config: ConfigOption = None,
    json: Annotated[bool, typer.Option("--json", hidden=True)] = True,  # the only form that it prints
) -> None:
    """Show the readings in a payload on stdin, one JSON line each, and on stderr why anything was dropped."""
    settings = load_config_if_any(config)
    sensors, zone = (settings.sensors, settings.farm.timezone) if settings else ({}, None)
    arrival = to_micros(_parse_time(received) if received else system_clock())
    decoded = Decoder(sensors, zone, explain=True).decode(
        topic, sys.stdin.buffer.read(MAX_BYTES + 1), arrival
    )
    for sensor, quantity, value, time, doubt in decoded.readings:
        if not doubt:
            stamp = None if time is None else format_time(from_micros(time))
            print_json({"sensor": sensor, "quantity": quantity, "value": value, "time": stamp})
    for refusal in decoded.refusals:
        print(f"{refusal.sensor or topic}: {refusal.reason}", file=sys.stderr)
    for note in dict.fromkeys(decoded.notes):
        print(note, file=sys.stderr)


def _parse_time(text: str) -> datetime:
    try:
        time = datetime.fromisoformat(text.strip().upper())
    except ValueError as error:
        raise BadInput(f"--received: {text!r} is not a time; write one like 2026-07-14T06:30:00Z") from error
    return time if time.tzinfo else time.replace(tzinfo=UTC)
