"""`cropsentry check-config`."""

from typing import Annotated

import typer

from farm.clock import system_clock
from gateway.config import DEFAULT_PATH, load_config
from gateway.options import ConfigOption
from gateway.setup.gaps import gaps
from gateway.setup.reference import reference_page


def main(
    reference: Annotated[bool, typer.Option("--reference", help="Describe every key instead.")] = False,
    config: ConfigOption = None,
) -> None:
    """Check the config file, and say what it sets up. Nothing is started or contacted."""
    if reference:
        print(reference_page(), end="")
        return
    loaded = load_config(config)
    mqtt = loaded.mqtt
    print(f"{config or DEFAULT_PATH} is valid.")
    print(f"Farm: {loaded.farm.name}, {loaded.farm.timezone}")
    print(f"Broker: {mqtt.host or f'embedded, on {mqtt.listen}'}:{mqtt.tcp_port}")
    for name, field in loaded.fields.items():
        devices = ", ".join((*field.sensors, *field.cameras)) or "no sensor or camera"
        print(f"Field {name}: {field.crop}, watched by {devices}")
    for name, recipient in loaded.recipients.items():
        print(f"Recipient {name}: hears of {', '.join(recipient.fields or ['every field'])}")
    for gap in gaps(loaded, system_clock()):
        print(f"Note: {gap.text}; {gap.fix}")
