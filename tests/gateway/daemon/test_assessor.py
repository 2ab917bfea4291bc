"""Which fields are assessed, and when."""

from datetime import timedelta

import numpy as np
import pytest

from farm.clock import HOUR, start_of_hour, to_micros
from farm.findings import Record
from farm.quantities import Quantity
from farm.readings import Reading, make_series
from gateway import assessment
from gateway.alerting import _RuleWatch
from gateway.config import Config
from gateway.daemon import assessor
from gateway.daemon.health import Health, Problem
from gateway.status import alerts as alert_status
from sensors.simulator import simulate
from store.episodes import episodes
from store.readings import add_series
from store.records import add_record, remove_record
from store.risks import latest_risks
from store.standings import latest_standings
from store.writer import LogWriter

HOURS = range(490_000 - 70 * 24, 490_001)
NOW, SECOND = start_of_hour(HOURS[-1]), timedelta(seconds=1)


def configure(tmp_path, **sections):
    fields = {name: {"crop": "potato", "sensors": [f"{name}-air"]} for name in ("north", "south", "west")}
    farm = {"timezone": "UTC", "latitude": 20, "longitude": 0}
    return Config.model_validate({"state_dir": tmp_path, "farm": farm, "fields": fields, **sections})


def hear(db, sensor, value, time, quantity=Quantity.AIR_TEMPERATURE):
    with db:
        LogWriter(db, bool).write([([Reading(sensor, quantity, value, to_micros(time))], 0)], [])


def grow(db, config):
    for seed, name in enumerate(config.fields):
        for quantity, (values,) in simulate(HOURS, 0, 17, seed).series.items():
            add_series(db, f"{name}-air", quantity, make_series(np.array(HOURS) * HOUR, values))


def test_a_report_or_a_backfill_brings_an_assessment_of_its_own_field_alone(db, tmp_path, monkeypatch):
    asked = []
    monkeypatch.setattr(assessor, "assess", lambda db, config, now, only, load: asked.append(only))
    run = assessor.Assessor(configure(tmp_path)).job.run
    run(db, NOW)
    hear(db, "west-air", 20, NOW)
    add_record(db, Record("north", NOW, "sprayed", None))
    run(db, NOW + SECOND)
    hear(db, "south-air", 20, NOW - timedelta(days=1))
    run(db, NOW + 2 * SECOND)
    assert asked == [None, {"north"}]
    for later in 5 * SECOND, 6 * SECOND, timedelta(hours=1):
        run(db, NOW + later)
    remove_record(db, "north", NOW)
    run(db, NOW + timedelta(minutes=61))
    assert asked[2:] == [{"south"}, None, {"north", "south", "west"}]


def test_a_failed_assessment_stays_failed_until_it_is_tried_again(db, tmp_path, monkeypatch):
    divisors = iter([0, 1])
    monkeypatch.setattr(assessor, "assess", lambda *_: 1 / next(divisors))
    run = assessor.Assessor(configure(tmp_path)).job.run
    for later in 0, 59:
        with pytest.raises(ZeroDivisionError):
            run(db, NOW + later * SECOND)
    run(db, NOW + 60 * SECOND)
    assert not list(divisors)


@pytest.mark.parametrize("diseases", [{}, {"root_rot": {"enabled": True}}])
def test_fields_fare_alike_in_any_grouping_and_with_all_of_their_soil_read(
    db, tmp_path, monkeypatch, diseases
):
    config = configure(tmp_path, diseases=diseases)
    grow(db, config)
    assessment.assess(db, config, NOW)
    risks, standings = latest_risks(db), latest_standings(db)
    assert {risk.field for risk in risks if risk.days} == set(config.fields)
    monkeypatch.setattr(assessment, "SITES_AT_ONCE", 2)
    monkeypatch.setattr(assessment, "heeds_soil", lambda *_: True)
    for only in {"south"}, None:
        assessment.assess(db, config, NOW, only)
        assert (latest_risks(db), latest_standings(db)) == (risks, standings)


def test_fields_that_share_their_sensors_fare_as_each_would_alone(db, tmp_path):
    plain = {"crop": "potato", "sensors": ["north-air"]}
    strict = plain | {"diseases": {"early_blight": {"spray_at": 5, "caution_at": 3}}}
    config = configure(tmp_path, fields={"north": plain, "twin": plain, "sprayed": plain, "strict": strict})
    grow(db, config)
    add_record(db, Record("sprayed", NOW - timedelta(days=9), "sprayed", None))
    for name in config.fields:
        assessment.assess(db, config, NOW, {name})
    alone = latest_risks(db)
    assessment.assess(db, config, NOW)
    assert latest_risks(db) == alone
    assert len({repr([risk.days for risk in latest_risks(db, name)]) for name in config.fields}) == 3


def test_status_of_a_large_farm_trusts_the_last_assessment_only_while_its_daemon_works(
    db, tmp_path, monkeypatch
):
    def risks(health):
        rows = alert_status.status_rows(db, config, health, NOW + 600 * SECOND)
        return {(row["field"], row["disease"], row["level"]) for row in rows if row["kind"] == "risk"}

    monkeypatch.setattr(alert_status, "MANY_FIELDS", 2)
    grow(db, config := configure(tmp_path))
    assessment.assess(db, config, NOW)
    assessed = risks(None)
    add_record(db, Record("north", NOW, "seen", "late_blight"))
    assert risks(Health(uptime=3600)) == assessed
    for health in None, Health(uptime=5), Health((Problem("job", "it fails", vital=True),), uptime=3600):
        assert risks(health) - assessed == {("north", "late_blight", "found")}


def test_the_rules_follow_each_field_s_new_readings_into_a_frost_and_out(db, tmp_path):
    config = configure(tmp_path, rules={"frost": {}})
    watch, frozen = _RuleWatch(config), []
    watch(db, NOW)
    for minute, (sensor, value) in enumerate([("north", 4), ("south", 1), ("north", 0), ("south", 4)]):
        now = NOW + timedelta(minutes=minute)
        hear(db, f"{sensor}-air", value, now)
        watch(db, now)
        frozen.append([name for name in config.fields if episodes(db, name)])
    assert frozen == [[], ["south"], ["north", "south"], ["north"]]
