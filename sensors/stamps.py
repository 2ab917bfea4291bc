"""Arrival times, from a gateway whose clock may be wrong until it finds a time server, or go wrong later."""

import logging
import time
from array import array
from collections import defaultdict
from datetime import UTC, datetime
from functools import partial
from pathlib import Path
from typing import NamedTuple

from pydantic import BaseModel

from farm.clock import DAY, MINUTE, SECOND, Clock, from_micros, to_micros
from farm.readings import Doubt
from store import log
from store.database import Database
from store.marks import get_mark, set_mark
from store.readings import restamp
from store.stamps import Setting, add_stamps, count_stamps, forget_stamps, stamps_of

logger = logging.getLogger(__name__)

EARLIEST = to_micros(datetime(2025, 1, 1, tzinfo=UTC))  # a clock before this has not been set
STEP = 5 * MINUTE
BEHIND, AHEAD = DAY, 365 * DAY  # of the newest reading: further than a clock that is right would be
FIRST_TRIAL, TRIAL = DAY, 7 * DAY  # a clock that nothing speaks for is believed after running this long
MOST_REMEMBERED, MOST_SETTINGS = 1_000_000, 8
SAVE_EVERY = 10 * MINUTE  # with each commit, it would double the wear of the card
SYNCHRONISED = Path("/run/systemd/timesync/synchronized")  # appears once a time server has answered


def _uptime() -> int:
    return int(time.clock_gettime(time.CLOCK_BOOTTIME) * SECOND)  # unlike the monotonic clock, with sleep


def _boot() -> str:
    return Path("/proc/sys/kernel/random/boot_id").read_text()


class _Move(NamedTuple):
    source: Setting
    target: Setting
    step: int


class _State(BaseModel):
    """What is known of the clock in one boot. It outlasts a restart of the daemon."""

    boot: str
    settings: list[Setting]  # the present one last
    moves: list[_Move] = []  # yet to be made
    corrected: bool = False  # it has made its first step to a believable time
    settled: bool = False  # its first setting is right, as a time server's is
    known: int | None = None  # while it is in doubt, the last time that was believed
    saved: int = -SAVE_EVERY  # the last stamp that was saved
    saved_batch: int = 0  # and the log's last row by then

    @property
    def may_move(self) -> bool:
        return not self.settled or len(self.settings) > 1


class Stamps:
    """A board with no clock of its own boots at the time it last saved, which looks right and is not.

    So the stamps given out are remembered, and when the clock first steps, their readings move with it.
    A clock that a time server has set was right, and a later step, as after a paused machine, moves nothing.
    But when the clock steps back to where it was, what it stamped meanwhile moves too.
    """

    def __init__(self, db: Database, now: int) -> None:
        self._db, self._now, self._last = db, now, now - 1
        self._unsaved: dict[Setting, array[int]] = defaultdict(partial(array, "q"))
        self._changed = self._swept = False
        self._state = _State(boot=_boot(), settings=[Setting(now - _uptime())])
        # The last time that was believed. A season that was imported may be of any age, and says nothing.
        newest = log.newest_time(db)
        self._known, self._known_at = newest if newest and now - newest <= AHEAD else None, _uptime()
        if saved := get_mark(db, "clock", "stamps"):
            self._resume(_State.model_validate_json(saved))
        self._offset = self._state.settings[-1].offset
        self.watch(now)

    @property
    def trouble(self) -> str | None:
        if self._believable(self._now):
            return "the clock has stepped, and readings are moving with it" if self._state.moves else None
        known = f", but it was {from_micros(self._known):%Y-%m-%d} before" if self._known else ""
        return f"the clock says {from_micros(self._now):%Y-%m-%d}{known}; check it"

    def watch(self, now: int) -> None:
        """Call this with each new look at the clock."""
        step = now - _uptime() - self._offset
        self._offset += step
        if abs(step) > STEP:
            self._follow(step, now)
            self._last, self._changed = now - 1, True
        self._now = now
        proved = now - self._offset - self._known_at >= (TRIAL if self._known else FIRST_TRIAL)
        if (self._known and self._believable(now)) or (proved and now >= EARLIEST):
            self._known, self._known_at = now, now - self._offset

    def settle(self, clock: Clock) -> None:
        """Call this now and then."""
        right = not self._state.settled and SYNCHRONISED.exists()
        if right:
            self._known = to_micros(clock())
        self.watch(to_micros(clock()))  # afterwards, so as to see the step that made it right
        if right:
            *wrong, present = self._state.settings
            self._move(wrong, present)
            self._state.settings, self._state.settled, self._changed = [present], True, True

    def give(self, now: int) -> int:
        """Never the same twice, or two messages heard together would count as one."""
        self._last = stamp = max(now, self._last + 1)
        if self._state.may_move:
            self._unsaved[self._state.settings[-1]].append(stamp)
        return stamp

    def save_if_due(self) -> None:
        """Call this before readings are stored, so that those left unsaved are all of the present setting."""
        if self._changed or (self._unsaved and self._last - self._state.saved >= SAVE_EVERY):
            self.save()

    def save(self) -> None:
        """Call this before the log is packed."""
        if not (self._changed or self._unsaved):
            return
        db, state = self._db, self._state
        with db:
            for setting, stamps in self._unsaved.items():
                add_stamps(db, setting, stamps)
            if sum((counts := count_stamps(db)).values()) > MOST_REMEMBERED and not state.moves:
                for setting in counts:
                    forget_stamps(db, setting)
                state.settings, state.settled = state.settings[-1:], True
            state.known = None if self._believable(self._now) else self._known
            state.saved, state.saved_batch = self._last, log.newest_batch(db)
            set_mark(db, "clock", "stamps", state.model_dump_json())
        self._unsaved.clear()
        self._changed = False

    def mend(self) -> None:
        """Call this once all that was stamped is stored. Stopping halfway does no harm."""
        db, state = self._db, self._state
        self.save_if_due()
        while state.moves:
            self.save()
            source, target, step = state.moves[0]
            if len(stamps := stamps_of(db, source)):
                restamp(db, stamps, step)
                logger.info("the clock stepped %+d s; moved %d messages with it", step // SECOND, len(stamps))
            with db:
                forget_stamps(db, source)
                add_stamps(db, target, stamps + step)
            del state.moves[0]
            self._changed = True
        if state.settled and not self._swept:
            self.save()
            for setting in count_stamps(db).keys() - state.settings[1:]:
                self._bring_back(setting)
            self._swept = True
        self.save_if_due()

    def _resume(self, last: _State) -> None:
        """Go on from the daemon's last life, whose newest stamps are only in the log."""
        if last.may_move:
            logged, unsaved = log.stamps_after(self._db, last.saved_batch), self._unsaved[last.settings[-1]]
            unsaved.extend(stamp for stamp in logged if 0 < stamp - last.saved < SAVE_EVERY)
        if last.boot == self._state.boot:
            self._state, expected = last, last.settings[-1].offset + _uptime()
            self._known = expected if expected >= EARLIEST else self._known
        self._state.moves, self._known, self._changed = last.moves, last.known or self._known, True

    def _follow(self, step: int, now: int) -> None:
        state, settings = self._state, self._state.settings
        for index, earlier in enumerate(settings[:-1]):
            if abs(earlier.offset - self._offset) <= STEP:
                self._move(settings[index + 1 :], earlier)
                del settings[index + 1 :]
                self._known = now if now >= EARLIEST else self._known
                return
        corrects = self._believable(now) and not (state.corrected or state.settled)
        present = Setting(self._offset, 0 if corrects or not self._believable(self._now) else step)
        if corrects:
            self._move(settings, present)
            state.corrected = True
        settings.append(present)
        del settings[1 : 1 - MOST_SETTINGS]

    def _move(self, sources: list[Setting], target: Setting) -> None:
        self._state.moves += [_Move(source, target, self._offset - source.offset) for source in sources]

    def _bring_back(self, setting: Setting) -> None:
        """Of an earlier boot's stamps, only those that lie in the future are known to be wrong."""
        stamps, booted = stamps_of(self._db, setting), self._state.settings[0].offset
        last, now = int(stamps.max()), booted + _uptime()
        if last > now + STEP:
            if last - setting.leap <= now:
                restamp(self._db, stamps, -setting.leap)
            else:  # that boot began with a wrong clock, and nothing says how long the power was off
                restamp(self._db, stamps, booted - last, Doubt.GATEWAY_CLOCK)
            logger.info("the clock was ahead before this boot; moved %d messages back", len(stamps))
        forget_stamps(self._db, setting)

    def _believable(self, time: int) -> bool:
        return time >= EARLIEST and (not self._known or -BEHIND <= time - self._known <= AHEAD)
