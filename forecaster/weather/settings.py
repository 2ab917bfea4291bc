"""The `[forecast]` section."""

from datetime import timedelta

from pydantic import Field

from farm.settings import Duration, Section


class ForecastSettings(Section):
    every: Duration = Field(timedelta(hours=1), ge=timedelta(seconds=1))
