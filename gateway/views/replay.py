"""One field's season, replayed under its present thresholds and under others."""

import dataclasses
import logging
import threading
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import date, datetime, timedelta
from functools import partial
from statistics import mean
from time import monotonic
from typing import Literal

from alerts.settings import Recipient
from farm.crops import crop_named
from farm.errors import BadInput, Failure
from forecaster.diseases.settings import DiseaseSettings, RatedField, check_diseases
from gateway.daemon.worker import Worker
from gateway.settings import WebSettings
from gateway.views.rehearsals import Rehearsal, Run, rehearse
from gateway.views.visit import Visit, require_field
from sensors.payloads.message import toml_key
from store.records import records

logger = logging.getLogger(__name__)

LONGEST_SEASON, UNDATED_SEASON, YEAR = timedelta(days=366), timedelta(days=120), timedelta(days=365)
TOO_YOUNG = timedelta(days=14)  # a season that has run for less gives way to last year's
RUNS_KEPT, KEPT_S = 16, 1800

WarnsAt = Literal["moderate", "high"]


@dataclass(frozen=True)
class Dial:
    name: str
    meaning: str
    value: float


@dataclass(frozen=True)
class Tunable:
    disease: str
    model: str
    warns_at: str
    thresholds: list[Dial]


@dataclass(frozen=True)
class Choices:
    """What a trial of this field may change. `since` is the start of its last season."""

    field: str
    since: date
    models: list[Tunable]


@dataclass(frozen=True)
class Trial:
    """`since` stands for the day of planting. What is left out stays as it is configured."""

    field: str
    disease: str
    since: date | None = None
    warns_at: WarnsAt | None = None
    thresholds: dict[str, float] = dataclasses.field(default_factory=dict)


@dataclass(frozen=True)
class Outcome:
    """Ask again while it is `running`, or `waiting` for another. `config` adopts the trial's thresholds."""

    state: Literal["running", "waiting", "done", "failed"]
    progress: float = 0
    config: str | None = None
    present: Run | None = None
    trial: Run | None = None
    error: str | None = None


def choices(visit: Visit, name: str) -> Choices:
    from forecaster.diseases.choice import models_for

    config, today = visit.config, visit.words.today
    require_field(config, name)
    tunables = []
    for model in models_for(config.fields[name], config.farm.latitude, config.diseases):
        numbers = [
            (key, each) for key, each in model.thresholds.items() if type(each.default) in (int, float)
        ]
        dials = [Dial(key, each.meaning, each.default) for key, each in numbers]
        tunables.append(Tunable(model.disease, model.name, str(model.warns_at), dials))
    since = config.fields[name].season(today, config.farm.latitude).start or today - UNDATED_SEASON
    while since > today - TOO_YOUNG:
        since -= YEAR
    return Choices(name, since, tunables)


class Replays:
    """One at a time. Runs are kept, so that further trials of a season do not repeat its present one."""

    def __init__(self, worker: Worker) -> None:
        self._worker, self._lock = worker, threading.Lock()
        self._runs: dict[str, Run | Exception | float] = {}  # a number is the share that is done
        self._ended = 0.0

    def ask(self, visit: Visit, trial: Trial) -> Outcome:
        rehearsals, lines = _plan(visit, trial)
        keys = [repr((each.config.fields, each[1:], visit.words.language)) for each in rehearsals]
        with self._lock:
            is_idle = not any(isinstance(each, float) for each in self._runs.values())
            if is_idle and monotonic() - self._ended > KEPT_S:  # readings may have been imported since
                self._runs.clear()
            if is_idle and (
                new := {k: r for k, r in zip(keys, rehearsals, strict=True) if k not in self._runs}
            ):
                kept = [key for key in self._runs if key in keys or key in list(self._runs)[-RUNS_KEPT:]]
                self._runs = {key: self._runs[key] for key in kept} | dict.fromkeys(new, 0.0)
                threading.Thread(target=self._run, args=(new, visit.now), daemon=True).start()
            match runs := [self._runs.get(key) for key in keys]:
                case [Run() as present, Run() as tried]:
                    return Outcome("done", 1, lines, present, tried)
                case [Exception() as error, _] | [_, Exception() as error]:
                    # Told once, so that asking again tries again.
                    self._runs = {k: run for k, run in self._runs.items() if run is not error}
                    return Outcome("failed", error=str(error))
            shares = [each for each in runs if isinstance(each, float)]
            return Outcome("running", mean(shares)) if shares and None not in runs else Outcome("waiting")

    def _run(self, rehearsals: dict[str, Rehearsal], now: datetime) -> None:
        """The runs are shown together, so that the progress of both only rises."""
        ends: Mapping[str, Run | Exception]
        try:
            ends = {
                key: rehearse(self._worker, each, now, partial(self._report, key))
                for key, each in rehearsals.items()
            }
        except Exception as error:
            if not isinstance(error, Failure):
                logger.exception("a replay failed")
            ends = dict.fromkeys(rehearsals, error)
        with self._lock:
            self._runs |= ends
            self._ended = monotonic()

    def _report(self, key: str, share: float) -> None:
        with self._lock:
            self._runs[key] = float(share)


def _plan(visit: Visit, trial: Trial) -> tuple[list[Rehearsal], str]:
    """The present run and the trial, and the config lines that adopt the trial."""
    config, today, offered = visit.config, visit.words.today, choices(visit, trial.field)
    if not (model := next((each for each in offered.models if each.disease == trial.disease), None)):
        raise BadInput(f"no model rates {trial.disease!r} in {trial.field}")
    since = trial.since or offered.since
    if not date(1970, 1, 1) < since < today:
        raise BadInput(f"a replay cannot begin on {since}; choose a day in the past")
    present = _planted_on(config.fields[trial.field], since, config.farm.latitude)
    until = min(today, since + LONGEST_SEASON, present.season(since, config.farm.latitude).end or today)

    current = {dial.name: dial.value for dial in model.thresholds}
    changed = {name: value for name, value in trial.thresholds.items() if value != current.get(name)}
    level = {"warns_at": trial.warns_at} if trial.warns_at not in (None, model.warns_at) else {}
    own = present.diseases.get(trial.disease) or DiseaseSettings()
    section = own.model_copy(update={"thresholds": own.thresholds | changed, **level})
    tried = present.model_copy(update={"diseases": present.diseases | {trial.disease: section}})
    try:
        check_diseases(config.diseases, config.fields | {trial.field: tried}, config.farm.latitude)
    except ValueError as error:
        raise BadInput(str(error)) from error

    lines = _lines(trial, changed, level)
    reader = Recipient(email="reader@example.org", language=visit.words.language, admin=False)
    # The worker needs no token, and a TLS context cannot be sent to it.
    bare = {"recipients": {"reader": reader}, "rules": {}, "web": WebSettings.model_construct()}
    configs = [
        config.model_copy(update={"fields": {trial.field: each}, **bare})
        for each in (present, tried if lines else present)
    ]
    recorded = records(visit.db, trial.field)
    return [Rehearsal(each, trial.disease, since, until, recorded) for each in configs], lines


def _planted_on(field: RatedField, day: date, latitude: float) -> RatedField:
    """With its dates moved together. A perennial's come round by themselves."""
    start = field.season(day, latitude).start
    if crop_named(field.crop).wakes_in or not start:
        return field
    moved = day - start
    dates = {key: given + moved for key in ("planted", "harvest") if (given := getattr(field, key))}
    stages = {stage: given + moved for stage, given in field.stages.items()}
    return field.model_copy(update={**dates, "stages": stages})


def _lines(trial: Trial, changed: Mapping[str, float], level: Mapping[str, object]) -> str:
    lines = [f'{key} = "{value}"' for key, value in level.items()]
    lines += [f"{key} = {value:g}" for key, value in changed.items()]
    heading = f"[fields.{toml_key(trial.field)}.diseases.{toml_key(trial.disease)}]"
    return "\n".join([heading, *lines]) if lines else ""
