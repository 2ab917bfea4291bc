"""The figures that Prometheus scrapes. They are worked out when asked for, so they cost nothing otherwise."""

import shutil
import time
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import closing
from datetime import datetime, timedelta
from typing import NamedTuple, get_args

import apsw
from prometheus_client import ProcessCollector, generate_latest
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, Metric

from farm.errors import Failure
from farm.news import Channel, State
from gateway.config import Config
from gateway.daemon.health import Health
from gateway.views.farm import assessed, field_states, summarise
from gateway.views.words import PageWords
from store.database import Database, open_store
from store.faults import faults
from store.outbox import count_messages
from store.sensors import list_refusals, list_sensors

SENSORS_SHARE = 0.002  # of a core, however often Prometheus asks
LONGEST_KEPT_S = 60

Rows = Iterable[tuple[str | float, ...]]  # each has its labels' values, and then its figure


class Metrics:
    def __init__(self, config: Config) -> None:
        self._config, self._process = config, ProcessCollector(registry=None)
        self._sensors, self._sensors_until = b"", 0.0

    def text(self, health: Health, now: datetime) -> bytes:
        try:
            with closing(open_store(self._config.state_dir)) as db:
                stored = _text(*_fields(db, self._config, now), *_store(db, self._config, now))
                stored += self._sensor_text(db, now)
        except (apsw.Error, Failure):  # which is when the daemon's own figures matter most
            stored = b""
        readable = _metric("store_readable", "0 if the store's figures are missing", [(bool(stored),)])
        return _text(*self._process.collect(), *_daemon(health), readable) + stored

    def _sensor_text(self, db: Database, now: datetime) -> bytes:
        """The costly part. The longer it takes, the longer it is kept: on a small farm, hardly at all."""
        if time.monotonic() >= self._sensors_until:
            start = time.thread_time()
            self._sensors = _text(*_sensors(db, self._config, now))
            kept = min((time.thread_time() - start) / SENSORS_SHARE, LONGEST_KEPT_S)
            self._sensors_until = time.monotonic() + kept
        return self._sensors


class _Collected(NamedTuple):
    families: Iterable[Metric]

    def collect(self) -> Iterable[Metric]:
        return self.families


def _text(*families: Metric) -> bytes:
    return generate_latest(_Collected(families))


def _metric(name: str, meaning: str, rows: Rows, *labels: str) -> Metric:
    kind = CounterMetricFamily if name.endswith("_total") else GaugeMetricFamily
    family = kind(f"cropsentry_{name}", meaning, labels=labels)
    for *values, figure in rows:
        family.add_metric([str(value) for value in values], float(figure))
    return family


def _daemon(health: Health) -> Iterator[Metric]:
    jobs, problems = health.jobs, Counter(problem.part for problem in health.problems)
    yield _metric("ready", "1 while /healthz answers 200", [(health.ready,)])
    yield _metric("problems", "Problems that /healthz lists", problems.items(), "part")
    yield _metric("brokers_away", "Further brokers that are away", [(len(health.brokers_away),)])
    yield _metric("job_runs_total", "Runs of a job", ((job.name, job.runs) for job in jobs), "task")
    yield _metric(
        "job_failures_total", "Runs that failed", ((job.name, job.failures) for job in jobs), "task"
    )
    yield _metric(
        "job_seconds_total", "Time that runs took", ((job.name, job.seconds) for job in jobs), "task"
    )


def _fields(db: Database, config: Config, now: datetime) -> Iterator[Metric]:
    """A level is a label, since any number for `unknown` would be above or below `low`."""
    words, last = PageWords(config, "en", now), assessed(db, config, now).time
    fields = [summarise(words, state) for state in field_states(db, config, now)]
    levels = ((field.name, field.crop, field.level, 1) for field in fields)
    concerns = ((field.name, each.subject, each.level, 1) for field in fields for each in field.concerns)
    yield _metric("assessed_timestamp_seconds", "The last assessment", [(last.timestamp(),)] if last else [])
    yield _metric("field_level", "A field's level", levels, "field", "crop", "level")
    yield _metric("risk_level", "The level of a disease or a rule", concerns, "field", "subject", "level")


def _sensors(db: Database, config: Config, now: datetime) -> Iterator[Metric]:
    sensors = list_sensors(db)
    heard = [(sensor.name, sensor.last_heard.timestamp()) for sensor in sensors]
    missing = {name for field in config.fields.values() for name in field.sensors} - dict(heard).keys()
    troubles = [(name, "never_heard", 1) for name in sorted(missing)]
    troubles += [(sensor.name, "silent", 1) for sensor in sensors if sensor.silent(now)]
    troubles += [(sensor.name, "battery_low", 1) for sensor in sensors if sensor.battery_low]
    faulty = faults(db, [field.sensors for field in config.fields.values()], now)
    troubles += [(name, "faulty", 1) for name in faulty]
    refused = sum(each.times for each in list_refusals(db))
    yield _metric("sensor_heard_timestamp_seconds", "A sensor's newest reading", heard, "sensor")
    yield _metric("sensor_trouble", "What is wrong with a sensor", troubles, "sensor", "trouble")
    yield _metric("refusals", "Refused messages, of the sources that are remembered", [(refused,)])


def _store(db: Database, config: Config, now: datetime) -> Iterator[Metric]:
    counts = count_messages(db, now - timedelta(days=1))
    messages = (
        (channel, state, counts.get((channel, state), 0)) for channel in get_args(Channel) for state in State
    )
    yield _metric(
        "messages", "Messages of the last day, and older ones still due", messages, "channel", "state"
    )
    yield _metric("disk_free_bytes", "Room for the store", [(shutil.disk_usage(config.state_dir).free,)])
