"""`cropsentry test-alert`."""

from dataclasses import replace
from typing import Annotated

import typer

from alerts import sms
from alerts.channels.route import SendError
from alerts.channels.table import routes
from alerts.courier import taken, unconfigured
from alerts.post import addresses
from alerts.wording import Words, clean
from farm.clock import system_clock
from farm.errors import BadInput, Failure
from farm.news import Message, Priority, State
from farm.settings import suggest
from gateway.config import load_config
from gateway.options import ConfigOption
from store.database import open_store
from store.marks import set_mark
from store.outbox import add_message


def main(
    only: Annotated[list[str] | None, typer.Argument(metavar="[RECIPIENT]...", help="Only to these.")] = None,
    config_path: ConfigOption = None,
) -> None:
    """Send a test message to each recipient, at once and by every route."""
    config, now = load_config(config_path), system_clock()
    if not config.recipients:
        raise BadInput(
            "there is nobody to send to; add a [recipients.<name>] section with a phone or an email"
        )
    for name in set(only or ()) - set(config.recipients):
        raise BadInput(f"there is no recipient {name!r}; {suggest(name, config.recipients)}")
    db, failures = open_store(config.state_dir), 0
    for name in only or config.recipients:
        text = Words(config, config.recipients[name].language, now).say("test", farm=clean(config.farm.name))
        found = addresses(db, config, name)
        if config.recipients[name].phone and "sms" not in found:
            print(f"{name}, sms: not sent: they have replied STOP")
        for channel, address in found.items():
            body = sms.cheapest(text) if channel == "sms" else text
            message = Message(name, channel, address, Priority.URGENT, now, body, "test", title=text)
            ways = routes(config.alerts, channel)
            if not ways:
                add_message(db, replace(message, state=State.LOGGED, reason=unconfigured(channel)))
                print(f"{name}, {channel}: {unconfigured(channel)}")
            for route in ways:
                message = replace(message, created=system_clock())  # which makes its id its own
                try:
                    add_message(db, taken(message, route, route.send(message, ()), now))
                    set_mark(db, "failing", route.name, None)
                    print(f"{name}, {route.name}: sent to {address}")
                except SendError as error:
                    add_message(db, replace(message, state=State.FAILED, reason=str(error)))
                    print(f"{name}, {route.name}: failed: {error}")
                    failures += 1
    if failures:
        raise Failure(f"{failures} of the test messages could not be sent")
