"""A field: one crop, and the devices that watch it."""

from datetime import date
from typing import Annotated

from farm.settings import Section, Word


class Field(Section):
    crop: Annotated[str, Word]
    planted: date | None = None
    sensors: tuple[str, ...] = ()
    cameras: tuple[str, ...] = ()

    def in_season(self, day: date) -> bool:
        return self.planted is None or self.planted <= day
