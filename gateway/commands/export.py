"""`cropsentry export`."""

import csv
import io
import sys
from datetime import time
from itertools import groupby
from typing import Annotated

import numpy as np
import typer
from numpy.typing import NDArray

from farm.clock import SECOND, to_micros
from farm.errors import BadInput
from farm.readings import Series
from farm.settings import suggest
from gateway.arguments import local_time
from gateway.config import load_config
from gateway.options import ConfigOption
from store.database import open_store
from store.series import list_series
from store.snapshot import snapshot

FOREVER = 2**62
FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r", "'")


def main(
    sensor: Annotated[
        list[str] | None, typer.Option(metavar="S", help="Only this sensor; may be repeated.")
    ] = None,
    since: Annotated[str | None, typer.Option(metavar="TIME", help="From this date or time.")] = None,
    until: Annotated[str | None, typer.Option(metavar="TIME", help="Up to, but without, this one.")] = None,
    config: ConfigOption = None,
) -> None:
    """Print readings as CSV, by sensor and time, leaving the doubtful ones out.

    A TIME is written like 2026-07-14 or 2026-07-14T06:00:00Z. With no zone, it is the farm's.
    """
    loaded = load_config(config)
    start = to_micros(local_time(loaded, since, time())) if since else -FOREVER
    stop = to_micros(local_time(loaded, until, time())) if until else FOREVER
    if start >= stop:
        raise BadInput("--since must be before --until")
    db = open_store(loaded.state_dir)
    with snapshot(db) as store:
        sensors = {name: list(keys) for name, keys in groupby(list_series(db), lambda key: key.sensor)}
        for name in sensor or ():
            if name not in sensors:
                raise BadInput(
                    f"there is no sensor {name!r}; {suggest(name, sensors) if sensors else 'none is stored'}"
                )
        print("sensor,time,quantity,value")
        for name in sorted(set(sensor or sensors)):
            quantities = [key.quantity.value for key in sensors[name]]
            for series, which in store.walk(sensors[name], start, stop):
                sys.stdout.write(_lines(_cell(name), series, which, quantities))


def _cell(name: str) -> str:
    """Any publisher can name a sensor, and a spreadsheet would run a name that looks like a formula."""
    text = io.StringIO()
    csv.writer(text).writerow(["'" + name if name.lstrip(" ").startswith(FORMULA_STARTS) else name])
    return text.getvalue().removesuffix("\r\n")


def _lines(sensor: str, series: Series, which: NDArray[np.intp], quantities: list[str]) -> str:
    """Each time and value is put into words once, however often it occurs."""
    times, time_at = np.unique(series["time"], return_inverse=True)
    values, value_at = np.unique(series["value"], return_inverse=True)
    stamps = times.astype("datetime64[us]")
    whole = times % SECOND == 0
    spelt = np.empty(len(times), object)
    spelt[whole], spelt[~whole] = (
        np.datetime_as_string(stamps[whole], "s"),
        np.datetime_as_string(stamps[~whole]),
    )
    cells = np.empty((len(series), 4), object)
    cells[:, 0] = f"{sensor},"
    cells[:, 1] = spelt[time_at]
    cells[:, 2] = np.array([f"Z,{quantity}," for quantity in quantities], object)[which]
    cells[:, 3] = np.array([f"{value}\n" for value in values.tolist()], object)[value_at]
    return "".join(cells.ravel().tolist())
