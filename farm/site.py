"""The farm itself: the `[farm]` section."""

import math
from datetime import datetime, timedelta
from typing import Annotated, Any
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError, available_timezones

from pydantic import BeforeValidator, Field

from farm.settings import Section, suggest


def parse_zone(name: Any) -> ZoneInfo:
    try:
        return ZoneInfo(str(name))
    except (ZoneInfoNotFoundError, ValueError, OSError):
        zones = {zone.lower(): zone for zone in available_timezones()}
        if zone := zones.get(str(name).strip().lower().replace(" ", "_")):
            return ZoneInfo(zone)
        hint = suggest(str(name), zones.values())
        hint = hint if hint.endswith("?") else 'write one like "Asia/Kolkata"'
        raise ValueError(f"{name!r} is not a time zone; {hint}") from None


Zone = Annotated[ZoneInfo, BeforeValidator(parse_zone)]


class Farm(Section):
    name: str = "Farm"
    """Shown in messages and on pages. It tags the farm's points in InfluxDB."""
    timezone: Zone
    """Such as `"Asia/Kolkata"`. For days, quiet hours and display."""
    latitude: float = Field(ge=-90, le=90)
    """In degrees, negative in the south. It chooses some default models."""
    longitude: float = Field(ge=-180, le=180)
    """In degrees, negative in the west."""
    language: str | None = None
    """Of the web pages, such as `"hi"`. By default the first recipient's. Each browser may choose another."""

    def zone_doubt(self, now: datetime) -> str | None:
        """A lost minus sign, or a zone left as the maker set it, puts quiet hours in the daytime."""
        ahead = (now.astimezone(self.timezone).utcoffset() or timedelta()) / timedelta(hours=1)
        noon = (12 + ahead - self.longitude / 15) % 24
        if 10.5 <= noon <= 15.25:  # the east of India, and the west of China
            return None
        return f"at longitude {self.longitude:g}, the sun peaks near {noon:.0f}:00 in {self.timezone}"

    def is_evening(self, now: datetime) -> bool:
        """Whether less than an hour of today's daylight is left."""
        local, soon = now.astimezone(self.timezone), now.timestamp() / 86_400 + 1 / 24
        tilt, north = 0.409 * math.sin(math.tau * (soon - 79) / 365.2422), math.radians(self.latitude)
        from_midnight = math.tau * (soon + self.longitude / 360)
        dark = math.tan(north) * math.tan(tilt) < math.cos(from_midnight)
        return local.hour >= 21 or (dark and local.hour >= 12)

    def show_time(self, time: datetime) -> str:
        """As the farm's clocks read, to the minute."""
        return f"{time.astimezone(self.timezone):%Y-%m-%d %H:%M}"
