"""Which routes each channel has."""

from collections.abc import Callable
from typing import Any

from alerts.channels.modem import Modem
from alerts.channels.route import Route
from alerts.channels.smtp import Smtp
from alerts.channels.twilio import Twilio
from alerts.channels.webhook import Webhook
from alerts.settings import AlertSettings
from farm.news import Channel

ROUTES: dict[str, Callable[[Any], Route]] = {
    "twilio": Twilio,
    "modem": Modem,
    "webhook": Webhook,
    "smtp": Smtp,
}


def routes(settings: AlertSettings, channel: Channel) -> list[Route]:
    """In the order in which they are tried. One that lacks its credentials is left out."""
    found: list[Route] = []
    for number, each in enumerate(settings.routes(channel), start=1):
        if each.ready:
            route = ROUTES[each.provider](each)
            route.name = f"{channel} by {each.provider}" + (f" (route {number})" if number > 1 else "")
            found.append(route)
    return found
