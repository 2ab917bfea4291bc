"""Fetching Open-Meteo's forecast for the farm's position."""

import numpy as np
from pydantic import BaseModel, Field, ValidationError

from farm.errors import Failure
from farm.quantities import SCALES, Quantity
from farm.site import Farm
from farm.weather import Floats, Weather
from forecaster.weather.settings import OpenMeteoSettings

CREDIT = "Weather data by Open-Meteo.com, CC BY 4.0"

_LARGEST_REPLY = 1_000_000  # bytes; a real one has about 12,000


class _Hourly(BaseModel):
    time: list[int] = Field(min_length=2)
    temperature_2m: list[float | None]
    relative_humidity_2m: list[float | None]
    precipitation: list[float | None]


class _Reply(BaseModel):
    hourly: _Hourly


def fetch(settings: OpenMeteoSettings, farm: Farm) -> Weather:
    """The coming days, and the past two weeks to compare with the farm's sensors."""
    try:
        hourly = _Reply.model_validate_json(_download(settings, farm)).hourly
    except ValidationError as error:
        raise Failure("its reply is not an hourly forecast") from error
    if (np.diff(hourly.time) != 3600).any() or len({len(column) for _, column in hourly}) > 1:
        raise Failure("its reply does not have one value for each hour")

    # Temperature and humidity are instants, and rain is the total of the hour before its stamp.
    series = {
        Quantity.AIR_TEMPERATURE: _midpoints(hourly.temperature_2m),
        Quantity.RELATIVE_HUMIDITY: _midpoints(hourly.relative_humidity_2m),
        Quantity.RAIN: np.array([hourly.precipitation[1:]], float),
    }
    for quantity, values in series.items():
        values[(values < SCALES[quantity].lowest) | (values > SCALES[quantity].highest)] = np.nan
    return Weather(range(hourly.time[0] // 3600, hourly.time[-1] // 3600), series)


def _midpoints(instants: list[float | None]) -> Floats:
    values = np.array([instants], float)
    return np.asarray((values[:, :-1] + values[:, 1:]) / 2, float)


def _download(settings: OpenMeteoSettings, farm: Farm) -> bytes:
    import httpx

    query = {
        "latitude": f"{farm.latitude:.2f}",  # to a kilometre, which is as fine as its grids
        "longitude": f"{farm.longitude:.2f}",
        "hourly": "temperature_2m,relative_humidity_2m,precipitation",
        "past_days": "14",
        "forecast_days": "6",  # three more than are needed, to outlast an outage
        "timeformat": "unixtime",
    }
    if settings.api_key:
        query["apikey"] = settings.api_key.get_secret_value()
    server = settings.api_url or f"https://{'customer-' if settings.api_key else ''}api.open-meteo.com"
    body = b""
    try:
        with httpx.stream("GET", f"{str(server).rstrip('/')}/v1/forecast", params=query, timeout=30) as reply:
            if reply.status_code != 200:
                raise Failure(
                    f"it answered {reply.status_code} {httpx.codes.get_reason_phrase(reply.status_code)}"
                )
            for chunk in reply.iter_bytes():
                body += chunk
                if len(body) > _LARGEST_REPLY:
                    raise Failure("its reply is over 1 MB")
    except httpx.HTTPError as error:  # its text may quote the address, with the key in it
        raise Failure(f"it cannot be reached ({type(error).__name__})") from None
    return body
