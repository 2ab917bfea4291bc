"""Putting a logger's file into the store."""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field

import numpy as np

from farm.clock import DAY
from farm.errors import BadInput
from farm.quality import check_range
from farm.quantities import Quantity
from farm.readings import SensorState, Series, in_order
from sensors.loggers.ahead import one_ahead
from sensors.loggers.reader import LoggerFile
from store import imports, readings
from store.database import Database
from store.sensors import save_states

Progress = Callable[[int], None]  # told how many more rows are done


@dataclass
class Outcome:
    read: Counter[tuple[str, Quantity]] = field(default_factory=Counter)  # by source
    new: int = 0
    differing: int = 0  # from what the store holds
    conflicting: int = 0  # with an earlier row
    removed: int = 0
    impossible: int = 0
    mistimed: int = 0


def import_file(
    db: Database | None,
    file: LoggerFile,
    sensors: Mapping[str, str],
    now: int,
    replace: bool = False,
    progress: Progress = lambda rows: None,
) -> Outcome:
    """Store each source's readings as those of its sensor. With no store, only count them."""
    origins = {
        source: imports.Import(f"{file.survey.fingerprint} {source}", sensor, file.survey.start)
        for source, sensor in sensors.items()
    }
    if file.survey.span[0] > now + DAY:
        raise BadInput(
            f"{file.path}: all its times are in the future; check --date-order and this machine's clock"
        )
    if db and replace:
        with db:  # an import that is stopped halfway must not have removed what it has not replaced
            removed = sum(imports.take_back(db, origin) for origin in origins.values())
            # All first, or a row that the file repeats would replace the one before it.
            for source, quantity, series in _timely(file, now, Outcome(), lambda rows: None):
                removed += readings.remove(db, sensors[source], quantity, series["time"])
            save_states(db, [SensorState(sensors[source], closing=False) for source in file.closing])
            return _add(db, file, origins, now, Outcome(removed=removed), progress)
    if db and any(imports.has_other_times(db, origin) for origin in origins.values()):
        raise BadInput(
            f"{file.path}: it was imported before with another time zone or date order; "
            "add --replace to redo that import, so that its readings are not stored twice"
        )
    return _add(db, file, origins, now, Outcome(), progress)


def _add(
    db: Database | None,
    file: LoggerFile,
    origins: Mapping[str, imports.Import],
    now: int,
    outcome: Outcome,
    progress: Progress,
) -> Outcome:
    if db:
        # Once a sensor's rain is closing it stays so, or its past would move with the order of imports.
        closing = (source for source, ends in file.closing.items() if ends)
        save_states(db, [SensorState(origins[source].sensor, closing=True) for source in closing])
    for source, quantity, written in _timely(file, now, outcome, progress):
        series = in_order(written)
        if len(series) < len(written):
            kept = series["value"][np.searchsorted(series["time"], written["time"])]
            outcome.conflicting += int((kept != written["value"]).sum())
        check_range(quantity, series)
        outcome.read[source, quantity] += len(series)
        outcome.impossible += int((series["doubt"] != 0).sum())
        if db:
            new, differing = imports.add(db, origins[source], quantity, series)
            outcome.new += new
            outcome.differing += differing
    return outcome


def _timely(
    file: LoggerFile, now: int, outcome: Outcome, progress: Progress
) -> Iterator[tuple[str, Quantity, Series]]:
    """The readings, without those from the future, which would keep the real ones out when they come."""
    for rows, part in one_ahead(file.parts()):
        for (source, quantity), series in part.items():
            ahead = series["time"] > now + DAY
            outcome.mistimed += int(ahead.sum())
            yield source, quantity, series[~ahead] if ahead.any() else series
        progress(rows)
