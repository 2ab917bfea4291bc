"""From one sensor's readings to its hourly values."""

from collections.abc import Mapping

import numpy as np
from numpy.typing import NDArray

from farm.clock import HOUR
from farm.quality import check_range, sound_readings
from farm.quantities import Quantity
from farm.readings import Series, in_order
from farm.weather import Floats, Weather

# One hour that has sound readings. It depends on no other hour, so the store can keep it.
SUMMARY = np.dtype(
    [
        ("hour", "<i4"),
        ("value", "<f8"),  # the mean over time; for rain, the total
        ("first", "<f8"),
        ("last", "<f8"),
        ("lead", "<f4"),  # the share of the hour that passed before its first reading
        ("flat", "?"),  # all of its readings are the same
    ]
)
Summaries = NDArray[np.void]

# How long the last value holds, for a sensor that reports only changes. Some stand still through a drought.
STEADY_HOURS, STILL_HOURS = 24, 30 * 24
STILL = {Quantity.RAIN, Quantity.RAIN_TOTAL, Quantity.LEAF_WETNESS, Quantity.SOIL_MOISTURE, Quantity.BATTERY}

COUNTER_GAP_HOURS = 3  # across a longer gap, nobody can say in which hour the rain fell
CLOUDBURST_MM = 150  # a counter that gains more between two readings was replaced, not rained on
ON_THE_HOUR = 2 / 60  # a report that is due on the hour comes within this share of it
RESTART_MM = 10  # a counter that falls to less, and by over half, has restarted from zero


def summarise(quantity: Quantity, series: Series) -> Summaries:
    """The hours of readings in time order, leaving the doubtful ones out."""
    times, values = sound_readings(series, series["doubt"])
    if not len(times):
        return np.empty(0, SUMMARY)
    hours = times // HOUR
    starts = np.flatnonzero(np.concatenate(([True], hours[1:] != hours[:-1])))
    summaries = np.empty(len(starts), SUMMARY)
    if len(starts) == len(times):  # one reading an hour, for which the sums below take five times as long
        summaries["hour"], summaries["flat"], summaries["lead"] = hours, True, (times - hours * HOUR) / HOUR
        summaries["value"] = 0 if quantity is Quantity.RAIN_TOTAL else values.round(9)
        summaries["first"] = summaries["last"] = values
        return summaries
    ends = np.concatenate((starts[1:], [len(times)])) - 1
    if quantity is Quantity.RAIN:
        value = np.add.reduceat(values, starts)
    elif quantity is Quantity.RAIN_TOTAL:
        gains = _gains(values, np.roll(values, 1))
        gains[starts] = 0  # what fell between two hours' readings is added by `hourly_values`
        value = np.add.reduceat(gains, starts)
    else:
        # A reading holds until the next, so a burst of them weighs no more than the time it spans.
        until = np.concatenate((times[1:], [0]))
        until[ends] = (hours[ends] + 1) * HOUR
        value = np.add.reduceat(values * (until - times), starts) / (until[ends] - times[starts])
    summaries["hour"] = hours[starts]
    summaries["value"] = value.round(9)  # or a steady 90 % could come out just under a threshold of 90
    summaries["first"], summaries["last"] = values[starts], values[ends]
    summaries["lead"] = (times[starts] - hours[starts] * HOUR) / HOUR
    changes = np.concatenate(([0], (values[1:] != values[:-1]).cumsum()))
    summaries["flat"] = changes[starts] == changes[ends]
    return summaries


def hours_held(quantity: Quantity, steady: bool) -> int:
    return STILL_HOURS if steady and quantity in STILL else STEADY_HOURS


def hourly_values(
    quantity: Quantity, summaries: Summaries, hours: range, steady: bool = False, closing: bool = False
) -> Floats:
    """A value for each of these hours, or NaN. Summaries from before and after them help at the ends."""
    if closing and not steady and quantity is Quantity.RAIN:
        return _closing_rain(summaries, hours)
    heard, value = summaries["hour"].astype(int), summaries["value"]
    quiet = np.full(len(hours), np.nan)  # the value of an hour with no reading
    if not len(summaries) or not (steady or quantity is Quantity.RAIN_TOTAL):
        within = slice(*heard.searchsorted((hours.start, hours.stop)))
        quiet[heard[within] - hours.start] = value[within]
        return quiet
    wanted = np.arange(hours.start, hours.stop)
    latest = np.searchsorted(heard, wanted, "right") - 1
    age = np.where(latest < 0, np.inf, wanted - heard[latest])
    held = hours_held(quantity, steady)
    if quantity is Quantity.RAIN_TOTAL:
        gains = _gains(summaries["first"][1:], summaries["last"][:-1])
        gaps = np.diff(heard)
        placed = gaps <= (held if steady else COUNTER_GAP_HOURS)
        # What a counter shows on the hour fell before it, unless it reports each tip as it comes.
        earlier = gains * (placed & (summaries["lead"][1:] < ON_THE_HOUR) & (not steady))
        value = value + np.concatenate(([0], gains * placed - earlier))
        unmoved = (summaries["first"][1:] == summaries["last"][:-1]) & (gaps <= held)
        dry = np.append(placed | unmoved, False)[latest]
        quiet[dry | (steady & (age <= held))] = 0
        return np.where(age == 0, value[latest], quiet) + _totals(heard[1:] - 1, earlier, hours)
    if quantity is Quantity.RAIN:
        quiet[age <= held] = 0
    else:
        lead = summaries["lead"] * np.append(False, np.diff(heard) <= held)
        value = value + lead * (np.roll(summaries["last"], 1) - value)
        quiet = np.where(age <= held, summaries["last"][latest], np.nan)
    return np.where(age == 0, value[latest], quiet)


def _closing_rain(summaries: Summaries, hours: range) -> Floats:
    """A total that is stamped on the hour fell in the hour before."""
    on_the_hour = summaries["lead"] < ON_THE_HOUR
    rest = summaries["value"] - summaries["first"] * on_the_hour
    has_rest = ~(on_the_hour & summaries["flat"] & np.isclose(rest, 0))
    has_rest[:-1] |= np.diff(summaries["hour"]) == 1  # or a late report would leave a dry hour unknown
    fell = np.concatenate((summaries["hour"][has_rest], summaries["hour"][on_the_hour] - 1))
    amounts = np.concatenate((rest[has_rest], summaries["first"][on_the_hour]))
    return np.where(_totals(fell, np.ones(len(fell)), hours), _totals(fell, amounts, hours).round(9), np.nan)


def _totals(fell: NDArray[np.integer], amounts: Floats, hours: range) -> Floats:
    """For each of these hours, the sum of the amounts that fell in it."""
    within = (fell >= hours.start) & (fell < hours.stop)
    return np.asarray(np.bincount(fell[within] - hours.start, amounts[within], len(hours)), float)


def as_weather(hours: range, values: Mapping[Quantity, Floats]) -> Weather:
    """One sensor's hourly values as weather: a rain counter becomes rain, and the battery is no part."""
    series = {quantity: each for quantity, each in values.items() if quantity is not Quantity.BATTERY}
    if (counted := series.pop(Quantity.RAIN_TOTAL, None)) is not None:
        # The counter comes first, since it loses no rain with a lost message.
        series[Quantity.RAIN] = np.where(np.isnan(counted), series.get(Quantity.RAIN, np.nan), counted)
    return Weather(hours, {quantity: each[None] for quantity, each in series.items()})


def weather_from(readings: Mapping[Quantity, Series], closing: bool = False) -> Weather:
    """The weather in a file's readings, taken at their word wherever they are possible."""
    summaries = {}
    for quantity, unchecked in readings.items():
        series = in_order(unchecked.copy())
        check_range(quantity, series)
        if len(summary := summarise(quantity, series)):
            summaries[quantity] = summary
    ends = [int(summary["hour"][end]) for summary in summaries.values() for end in (0, -1)]
    hours = range(min(ends), max(ends) + 1) if ends else range(0)
    values = {
        quantity: hourly_values(quantity, summary, hours, closing=closing)
        for quantity, summary in summaries.items()
    }
    return as_weather(hours, values)


def _gains(counts: Floats, before: Floats) -> Floats:
    """The rain between each count and the one before it."""
    gains = np.where(
        counts >= before, counts - before, counts * (counts < np.minimum(RESTART_MM, before / 2))
    )
    return np.where(gains <= CLOUDBURST_MM, gains, 0.0)
