import numpy as np
from prometheus_client.parser import text_string_to_metric_families

from farm.clock import system_clock, to_micros
from farm.news import Alarm, Message, Priority
from farm.quantities import Quantity
from farm.readings import make_series
from farm.standings import Standing, Threat
from gateway.daemon.health import Health, JobHealth, Problem
from store.database import FILE_NAME
from store.outbox import add_message
from store.readings import add_series
from store.standings import save_standings


def scrape(site):
    """Each figure, by its name and the values of its labels, which come in the order of the alphabet."""
    families = text_string_to_metric_families(site.caller().get("/metrics").text)
    samples = [sample for family in families for sample in family.samples]
    return {(each.name.removeprefix("cropsentry_"), *each.labels.values()): each.value for each in samples}


def test_levels_jobs_and_messages(site, db):
    now, threats = system_clock(), (Threat("leaf_blast", Alarm.WARNING, "it has been wet"),)
    save_standings(db, [Standing("north", threats, blind=False)], now)
    add_message(db, Message("owner", "sms", "+12025550123", Priority.URGENT, now, "Spray"))
    times = to_micros(now) - np.arange(60)[::-1] * 1_800_000_000
    add_series(db, "stuck", Quantity.AIR_TEMPERATURE, make_series(times, np.full(60, 21.0)))
    site.health = Health((Problem("clock", "it is 1970"),), jobs=(JobHealth('a "job"', 7, 2, 0.5, None),))
    found = scrape(site.start("# an app of its own, which has kept no figures"))
    expected = {
        ("ready",): 1,
        ("problems", "clock"): 1,
        ("job_failures_total", 'a "job"'): 2,
        ("field_level", "rice", "north", "warning"): 1,
        ("field_level", "potato", "south", "unknown"): 1,
        ("risk_level", "north", "warning", "leaf_blast"): 1,
        ("sensor_trouble", "air", "never_heard"): 1,
        ("sensor_trouble", "stuck", "faulty"): 1,
        ("messages", "sms", "queued"): 1,
        ("messages", "sms", "failed"): 0,
    }
    assert {key: found.get(key) for key in expected} == expected
    assert "2025550123" not in str(found)


def test_a_broken_store_leaves_the_daemons_own_figures(site):
    site.start().config.state_dir.mkdir()
    (site.config.state_dir / FILE_NAME).write_bytes(b"no database" * 1000)
    found = scrape(site)
    assert found["store_readable",] == 0
    assert found["process_resident_memory_bytes",] > 0
