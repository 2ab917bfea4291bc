"""The daemon's job for the InfluxDB copy."""

from datetime import datetime, timedelta
from functools import cache
from typing import TYPE_CHECKING

from farm.errors import Failure
from gateway.config import Config
from gateway.daemon.jobs import Job
from sensors.listener import Listener
from store.database import Database

if TYPE_CHECKING:
    from store.influx.copy import Copier


def jobs(config: Config, listener: Listener) -> list[Job]:
    if not (settings := config.influxdb):
        return []

    @cache
    def copier() -> "Copier":
        from store.influx.copy import Copier  # in the job's thread, since the client is slow to import

        return Copier(settings, config.farm.name, check_clock)

    def check_clock() -> None:
        if listener.clock_trouble:  # the store can move a reading to its right time, but InfluxDB cannot
            raise Failure("it waits for the clock to be right")

    def copy(db: Database, now: datetime) -> None:
        copier().run(db, now)

    def close() -> None:
        if copier.cache_info().currsize:
            copier().close()

    return [Job("the InfluxDB copy", timedelta(seconds=1), copy, close, waits=True, tells_admin=True)]
