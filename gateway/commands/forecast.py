import math
from pathlib import Path
from typing import Annotated, Any

import numpy as np
import typer

from farm.clock import format_time, start_of_hour
from farm.errors import BadInput
from farm.quantities import SCALES, Quantity
from forecaster.weather.history import FORECAST, LEAD_HOURS, Singles, Station
from forecaster.weather.model import Forecaster, load_forecaster
from forecaster.weather.quantiles import BAND, LEVELS
from gateway.config import load_config_if_any
from gateway.options import ConfigOption, JsonOption, ZoneOption, print_json
from sensors.loggers.weather import read_weather


def main(
    files: Annotated[list[Path], typer.Argument(metavar="WEATHER...", help="Weather or logger files.")],
    latitude: Annotated[float | None, typer.Option(min=-90, max=90, help="By default the farm's.")] = None,
    longitude: Annotated[float | None, typer.Option(min=-180, max=180, help="By default the farm's.")] = None,
    zone: ZoneOption = None,
    as_json: JsonOption = False,
    config_path: ConfigOption = None,
) -> None:
    """Forecast temperature, humidity and soil moisture for the 72 hours after each file's last row."""
    config = load_config_if_any(config_path)
    if config and latitude is None and longitude is None:
        latitude, longitude = config.farm.latitude, config.farm.longitude
    if latitude is None or longitude is None or math.isnan(latitude + longitude):
        raise BadInput("say where the weather was measured, with both --latitude and --longitude")
    forecaster = load_forecaster(config.state_dir, config.forecast.models) if config else load_forecaster()
    zone = zone or (config.farm.timezone if config else None)
    refusals = []
    for file in files:
        try:
            _report(
                file, forecaster, Station(read_weather(file, zone, latitude), latitude, longitude), as_json
            )
        except BadInput as error:  # the other files still get theirs
            refusals.append(str(error))
    if refusals:
        raise BadInput("\n".join(refusals))


def _report(file: Path, forecaster: Forecaster, station: Station, as_json: bool) -> None:
    bands = {
        quantity: {
            name: values[:, level].astype(float).round(_digits(quantity) + 1).tolist()
            for name, level in BAND.items()
        }
        for quantity, values in _forecast(forecaster, station).items()
    }
    if not bands:
        raise BadInput(f"{file}: this has no air temperature, humidity or soil moisture to forecast from")
    times = [format_time(start_of_hour(station.weather.hours.stop + lead)) for lead in range(LEAD_HOURS)]
    if as_json:
        print_json({"file": str(file), "time": times} | {each.value: band for each, band in bands.items()})
    else:
        _print_table(file, times, bands)


def _forecast(forecaster: Forecaster, station: Station) -> dict[Quantity, Singles]:
    hours, found = station.weather.hours, {}
    for quantity, values in zip(
        FORECAST, forecaster.quantiles(station, np.array([hours.stop]))[0], strict=True
    ):
        if np.isfinite(values).all():
            found[quantity] = values
        elif quantity in station.weather and np.isfinite(station.weather[quantity]).any():
            # It ended weeks before the file does, so all that is known is the range it has had.
            found[quantity] = np.tile(np.nanquantile(station.weather[quantity], LEVELS), (LEAD_HOURS, 1))
    return found


def _digits(quantity: Quantity) -> int:
    return 3 if quantity is Quantity.SOIL_MOISTURE else 1


def _print_table(file: Path, times: list[str], bands: dict[Quantity, dict[str, Any]]) -> None:
    print(f"{file}: the median, and the range that holds 8 outcomes in 10")
    print("time".ljust(20), *(f"{each.replace('_', ' ')}, {SCALES[each].unit}".rjust(24) for each in bands))
    for lead, time in enumerate(times):
        cells = (
            "{p50} ({p10} to {p90})".format(
                **{name: f"{band[name][lead]:.{_digits(each)}f}" for name in BAND}
            )
            for each, band in bands.items()
        )
        print(time, *(cell.rjust(24) for cell in cells))
