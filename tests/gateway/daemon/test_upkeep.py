from datetime import timedelta

import pytest

from farm.clock import hour_of, to_micros
from gateway import outlook
from gateway.config import load_config
from gateway.daemon.upkeep import Upkeep
from gateway.photos import jobs as photos
from store.backups import Shelf
from tests.peers.servers import FARM
from tests.store.filling import NOW, add_readings, readings

DAY = timedelta(days=1)


def upkeep(folder, text=""):
    (folder / "config.toml").write_text(FARM + text)
    config = load_config(folder / "config.toml")
    return {job.name: job.run for job in Upkeep(config, check_first=False).jobs([])}, config


@pytest.mark.parametrize(
    ("storage", "planted", "days_kept"),
    [("", 900, 400), ('keep_readings = "30d"', 900, 30), ('keep_readings = "30d"', 80, 80 + 30)],
)
def test_readings_are_kept_as_long_as_asked_and_as_a_season_needs(db, tmp_path, storage, planted, days_kept):
    field = f'[fields.north]\ncrop = "potato"\nplanted = {(NOW - planted * DAY).date()}\n'
    jobs, _ = upkeep(tmp_path, f"{field}[storage]\n{storage}")
    add_readings(db, "a", range(-400 * 1440, 0, 1440))
    for now in (NOW, NOW + 3000 * DAY):
        jobs["disk budgets"](db, now)
        assert days_kept <= len(readings(db, "a")) <= days_kept + 2


def test_by_default_a_week_of_daily_backups_is_kept_whatever_the_clock_does(db, tmp_path):
    jobs, config = upkeep(tmp_path)
    for days in (3000, 0, 0.5, 1, 1.5, 2, 3, 4, 5, 6):
        jobs["backup"](db, NOW + days * DAY)
    kept = Shelf(config.state_dir, config.storage).backups()
    assert [each.time for each in kept] == [NOW + days * DAY for days in range(7)]


def test_a_clock_that_leaps_ahead_expires_no_finding_and_no_forecast(db, tmp_path):
    _, config = upkeep(tmp_path)
    jobs = {job.name: job.run for job in (*photos.jobs(config, None), *outlook.jobs(config))}
    for time in (NOW - 800 * DAY, NOW - DAY):
        finding = "INSERT INTO findings (time, status, size, lesions) VALUES (?, 'ok', 0, '[]')"
        db.execute(finding, (to_micros(time),))
        db.execute("INSERT INTO forecasts VALUES ('site', ?, x'')", (hour_of(time),))
    for now in (NOW, NOW + 3000 * DAY):
        for name, table in (("old findings", "findings"), ("score forecasts", "forecasts")):
            jobs[name](db, now)
            assert db.execute(f"SELECT count(*) FROM {table}").get == 1
