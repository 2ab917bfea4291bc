"""Whole model folders: a new one from many stations, or the farm's own from the one in service."""

import shutil
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np

from farm.errors import BadInput
from forecaster.weather.history import FORECAST, Hours, Record, Station
from forecaster.weather.model import PATTERNS, Forecaster, network_path
from forecaster.weather.quantiles import pinball_loss
from forecaster.weather.scores import Score, average, band_of, score
from forecaster.weather.settings import BLEND, Kind
from forecaster.weather.training import collect_patterns, train_models
from learning.folder import CARD, Card
from learning.training import is_leader

NEW_STEPS = 4000
TUNING_STEPS = 300
LEAST_DAYS = 60  # to retrain on
MOST_TRIALS = 4000  # forecasts on which the contest is judged
MARGIN = 0.01


class Contest(NamedTuple):
    """The model in service and its challenger, on weather later than any that the challenger saw."""

    current: list[Score]
    retrained: list[Score]
    gain: float  # the share by which the pinball loss fell

    @property
    def won(self) -> bool:
        return self.gain >= MARGIN


def make_new(
    records: Sequence[Record], left_out: Sequence[Record], steps: int, folder: Path, command: str
) -> None:
    """Train every kind of model from nothing."""
    stations = [record.station for record in records]
    (folder / CARD).unlink(missing_ok=True)  # until it is whole again, this is no model
    train_models(stations, list(Kind), steps, folder)
    if not is_leader():
        return
    card = Card(
        description="Quantiles of temperature, humidity and soil moisture, 72 hours ahead.",
        command=command,
        trained_on=[record.source for record in records],
        scores={},
    )
    card.write(folder)
    forecaster = Forecaster(folder, BLEND)
    collect_patterns(forecaster, stations).write(folder / PATTERNS)
    for source, station in left_out:
        scores, _ = _judge(forecaster, [(station, station.starts(every=23))])
        card.scores[f"{source.name}, left out"] = [each._asdict() for each in scores]
    card.write(folder)


def retrain(
    current: Forecaster, records: Sequence[Record], steps: int, home: Path, command: str
) -> Contest | None:
    """Tune a copy on the first three quarters of the time, and put it in `home` if it wins on the rest.

    Under torchrun, only the leader has a result.
    """
    starts = [record.station.starts(every=5) for record in records]
    days = np.unique(np.concatenate(starts) // 24)
    if len(days) < LEAST_DAYS:
        raise BadInput(f"retraining needs {LEAST_DAYS} days of weather, and there are {len(days)}")
    # One date for all: neighbouring fields have the same weather.
    cut = int(days[len(days) * 3 // 4]) * 24
    earlier, later, random = [], [], np.random.default_rng(0)
    for (_, station), hours in zip(records, starts, strict=True):
        past = replace(
            station, weather=station.weather.during(range(min(station.weather.hours.start, cut), cut))
        )
        earlier += [past] if len(past.starts(every=1)) else []
        if len(hours := hours[hours >= cut]):
            later.append((station, np.sort(random.permutation(hours)[: 1 + MOST_TRIALS // len(records)])))

    draft = home.with_name(f"{home.name}-draft")
    train_models(earlier, current.kinds, steps, draft, start_from=current.folder)
    if not is_leader():
        return None
    untouched = [network_path(current.folder, kind) for kind in Kind if kind not in current.kinds]
    for path in (*untouched, current.folder / PATTERNS, current.folder / CARD):
        shutil.copyfile(path, draft / path.name)
    challenger = Forecaster(draft, current.kinds)
    (old, before), (new, after) = _judge(current, later), _judge(challenger, later)
    contest = Contest(old, new, 1 - float((after[before > 0] / before[before > 0]).mean()))
    if contest.won:
        card = challenger.card
        card.command = command
        card.trained_on += [record.source for record in records if record.source not in card.trained_on]
        card.scores = {
            "the last quarter of the farm's weather": [each._asdict() for each in contest.retrained]
        }
        card.write(draft)
        shutil.rmtree(home, ignore_errors=True)  # the shipped model serves in between
        draft.rename(home)
    else:
        shutil.rmtree(draft)
    return contest


def _judge(forecaster: Forecaster, trials: Sequence[tuple[Station, Hours]]) -> tuple[list[Score], np.ndarray]:
    """Its scores, and each quantity's total pinball loss."""
    scores, losses = [], np.zeros(len(FORECAST))
    for station, starts in trials:
        quantiles = forecaster.quantiles(station, starts)
        scores += score(band_of(quantiles), station, starts)
        losses += np.nansum(pinball_loss(quantiles, station.after(starts)), axis=(0, 2))
    return average(scores), losses
