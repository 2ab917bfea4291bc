"""A weather file as hourly weather."""

import csv
import gzip
from datetime import tzinfo
from pathlib import Path

import numpy as np

from farm.errors import BadInput
from farm.quantities import Quantity
from farm.weather import Weather


def read_weather(path: Path, zone: tzinfo | None = None) -> Weather:
    try:
        with (gzip.open if path.suffix == ".gz" else open)(path, "rt", encoding="utf-8-sig") as file:
            columns = {name: cells for name, *cells in zip(*csv.reader(file), strict=True)}
        stamps = np.array([stamp.removesuffix("Z") for stamp in columns["time"]], "M8[s]")
    except (OSError, KeyError, ValueError) as error:
        raise BadInput(f"{path}: cannot read this as hourly weather: {error}") from error
    hours = stamps.astype("M8[h]").astype(np.int64)
    span = range(hours.min(), hours.max() + 1)
    series = {}
    for quantity in Quantity:
        if any(columns.get(quantity, ())):
            series[quantity] = np.full((1, len(span)), np.nan)
            series[quantity][0, hours - span.start] = [float(cell or "nan") for cell in columns[quantity]]
    if Quantity.LEAF_WETNESS in series:
        series[Quantity.LEAF_WETNESS] *= 100 / 60  # minutes in the hour
    return Weather(span, series)
