"""The daemon's jobs for alerts."""

from collections.abc import Iterator
from datetime import datetime, timedelta
from functools import partial
from typing import TYPE_CHECKING, get_args

from alerts import health, replies, rules
from alerts.channels.route import Route
from alerts.channels.table import routes
from alerts.courier import Courier
from alerts.digest import queue_digests
from alerts.heartbeat import heartbeat
from alerts.post import post
from alerts.wording import clean
from farm.news import Channel
from gateway.config import Config
from gateway.daemon.jobs import ASSESSING, Job
from gateway.pictures import pictures_for
from gateway.status.photos import camera_troubles
from store import log
from store.cameras import list_cameras
from store.database import Database

if TYPE_CHECKING:
    from gateway.daemon.worker import Worker


def jobs(config: Config, worker: "Worker") -> list[Job]:
    settings, second = config.alerts, timedelta(seconds=1)
    found = [Job("plain rules", second / 2, _RuleWatch(config), vital=True)] if config.rules else []
    found += [
        Job("gateway health", timedelta(minutes=5), partial(check_health, config), waits=True),
        Job("held news and digests", timedelta(seconds=20), partial(_post, config), vital=True),
    ]
    for channel in get_args(Channel):
        if channel != "webhook" or settings.webhook:
            pictures = {"pictures": partial(pictures_for, config, worker)} if channel == "email" else {}
            courier = Courier(config, channel, routes(settings, channel), **pictures)
            found.append(Job(f"sending by {channel}", second, courier.run, vital=True))
    if ways := routes(settings, "sms"):
        found.append(Job("replies", settings.poll_every, partial(_collect, config, ways)))
    if url := settings.heartbeat_url:
        found.append(Job("the heartbeat", settings.heartbeat_every, lambda db, now: heartbeat(url)))
    return found


class _RuleWatch:
    """Checks the rules whenever readings have arrived, so that a frost waits for no forecast."""

    def __init__(self, config: Config) -> None:
        self._config = config
        self._batch: int | None = None

    def __call__(self, db: Database, now: datetime) -> None:
        if (batch := log.newest_batch(db)) == self._batch:
            return
        config, changes = self._config, db.total_changes()
        arrivals = None if self._batch is None else log.arrivals(db, after=self._batch)
        rules.check_readings(
            db, config, now, None if arrivals is None else rules.stirred_fields(db, config, arrivals)
        )
        if db.total_changes() != changes:
            post(db, config, now)
        self._batch = batch


def check_health(config: Config, db: Database, now: datetime) -> None:
    troubles = [*health.troubles(db, config, config.state_dir, now), *_dead_cameras(config, db, now)]
    with ASSESSING:  # or half of them would be posted ahead of the rest
        health.report(db, config, troubles, now)


def _dead_cameras(config: Config, db: Database, now: datetime) -> Iterator[health.Trouble]:
    known = list_cameras(db)
    for name, why in camera_troubles(db, config, now).items():
        quiet_for = now - (known[name].last_usable or known[name].first_known)
        text = f"Camera {clean(name)}: {why}."
        yield health.silence(f"camera:{name}", text, quiet_for, config.camera(name).silent_after)


def _post(config: Config, db: Database, now: datetime) -> None:
    with ASSESSING:  # or half of a farm's news would go ahead of the rest
        post(db, config, now)
        queue_digests(db, config, now)


def _collect(config: Config, ways: list[Route], db: Database, now: datetime) -> None:
    replies.collect(db, config, ways, now)
