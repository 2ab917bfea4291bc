"""Wrong clocks, on a machine whose uptime, clock and boots are in the test's hands."""

import pytest

from farm.clock import DAY, HOUR, MINUTE, from_micros
from farm.quantities import Quantity
from farm.readings import Doubt, Reading
from sensors import stamps
from store import log
from store.readings import read
from store.stamps import count_stamps
from store.writer import LogWriter

START, YEAR = 1_784_000_000_000_000, 365 * DAY


class Machine:
    def __init__(self, db):
        self.db, self.time, self.error, self.truth = db, START, 0, []

    def boot(self, error=0, synchronised=False):
        self.booted = self.time
        stamps.SYNCHRONISED.unlink(missing_ok=True)
        self.error = error
        if synchronised:
            stamps.SYNCHRONISED.touch()
        self.restart()

    def restart(self):
        """As after `kill -9`."""
        self.stamps = stamps.Stamps(self.db, self.time + self.error)
        self.keep_house()

    def step(self, error, synchronised=False):
        self.error = error
        self.stamps.watch(self.time + error)
        if synchronised:
            stamps.SYNCHRONISED.touch()
        self.keep_house()

    def keep_house(self):
        self.stamps.settle(lambda: from_micros(self.time + self.error))
        self.stamps.mend()

    def hear(self, messages=8):
        for _ in range(messages):
            self.time += 3 * MINUTE
            self.truth.append(self.time)
            self.stamps.watch(self.time + self.error)
            stamp = self.stamps.give(self.time + self.error)
            self.stamps.save_if_due()
            with self.db:
                LogWriter(self.db, bool).write([([Reading("a", Quantity.RAIN, 1, None)], stamp)], [])
        self.time += MINUTE

    def readings(self):
        return read(self.db, "a", Quantity.RAIN, -(2**62), 2**62)

    def times(self):
        series = self.readings()
        return series["time"][series["doubt"] == 0].tolist()


@pytest.fixture
def machine(db, tmp_path, monkeypatch):
    machine = Machine(db)
    monkeypatch.setattr(stamps, "SYNCHRONISED", tmp_path / "synchronised")
    monkeypatch.setattr(stamps, "_uptime", lambda: machine.time - machine.booted)
    monkeypatch.setattr(stamps, "_boot", lambda: str(machine.booted))
    return machine


@pytest.mark.parametrize("restarts", [False, True])
@pytest.mark.parametrize("error", [-60 * YEAR, -3 * YEAR, 3 * YEAR, 2 * DAY])
@pytest.mark.parametrize("synchronised", [False, True])
def test_a_clock_that_strays_and_returns_leaves_no_reading_astray(machine, synchronised, error, restarts):
    machine.boot(synchronised=synchronised)
    machine.hear()
    for each in (error, 0):
        machine.step(each)
        machine.hear()
        if restarts:
            machine.restart()
        if synchronised or not each:
            assert bool(machine.stamps.trouble) == (abs(each) > YEAR)
        machine.hear()
    assert machine.times() == machine.truth


@pytest.mark.parametrize("daemon_is_down", [False, True])
def test_a_stale_boot_is_mended_across_restarts(machine, daemon_is_down):
    machine.boot(-3 * DAY)
    for _ in range(2):
        machine.hear()
        machine.restart()
    if daemon_is_down:
        machine.error = 0
        machine.restart()
    machine.step(0)
    assert machine.times() == machine.truth


def test_a_devices_own_time_stays_though_it_looks_like_a_stamp(machine):
    machine.boot(-3 * DAY)
    machine.hear(1)
    own = machine.time + machine.error  # from a broker's backlog of the power cut
    with machine.db:
        LogWriter(machine.db, bool).write([([Reading("a", Quantity.RAIN, 1, own)], 0)], [])
    machine.restart()
    machine.step(0)
    assert machine.times() == [own, *machine.truth]


def test_a_time_server_mends_all_that_came_before_it_and_nothing_is_kept(machine):
    machine.boot(-3 * DAY)
    for error in (2 * HOUR, 9 * YEAR):  # set by hand, and wrongly
        machine.hear()
        machine.step(error)
    machine.hear()
    machine.step(0, synchronised=True)
    machine.hear()
    assert machine.times() == machine.truth
    assert not count_stamps(machine.db)


def test_readings_stay_where_a_clock_that_had_been_set_put_them(machine):
    machine.boot(synchronised=True)
    machine.hear()
    machine.step(8 * HOUR)
    machine.restart()
    assert machine.times() == machine.truth


def test_a_step_does_not_move_the_readings_of_an_earlier_boot(machine):
    machine.boot()
    machine.hear()
    machine.time += DAY
    machine.boot(-DAY - 10 * MINUTE - 1)  # from the time that it last saved
    machine.hear()
    machine.restart()
    machine.step(0, synchronised=True)
    assert machine.times() == machine.truth


def test_a_leap_that_outlasts_a_power_cut_is_mended_as_far_as_it_is_known(machine):
    machine.boot(synchronised=True)
    machine.hear()
    machine.step(3 * YEAR)
    for boot in (1, 2):
        machine.hear()
        machine.time += HOUR
        machine.boot(3 * YEAR - boot * HOUR)
        assert "check it" in machine.stamps.trouble
    machine.hear()
    machine.step(0, synchronised=True)
    assert machine.times() == machine.truth[:16] + machine.truth[24:]
    assert machine.readings()["doubt"].tolist().count(Doubt.GATEWAY_CLOCK) == 8
    assert log.newest_time(machine.db) == machine.truth[-1]


def test_a_clock_that_has_long_stood_uncorrected_counts_as_right(machine, monkeypatch):
    monkeypatch.setattr(stamps, "MOST_REMEMBERED", 4)
    machine.boot()
    machine.hear()
    machine.step(DAY)
    assert machine.times() == machine.truth


def test_an_old_import_casts_no_doubt_on_the_clock_and_no_doubt_lasts(machine):
    machine.boot(-9 * YEAR, synchronised=True)
    machine.hear(1)
    machine.db.execute("DELETE FROM marks")
    machine.boot(9 * YEAR)
    assert not machine.stamps.trouble
    machine.hear(1)
    machine.boot()
    assert machine.stamps.trouble == "the clock says 2026-07-14, but it was 2035-07-12 before; check it"
    machine.time += stamps.TRIAL
    machine.keep_house()
    assert not machine.stamps.trouble
