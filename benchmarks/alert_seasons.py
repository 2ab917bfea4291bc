"""What the default settings would have texted, over real seasons.

    python benchmarks/alert_seasons.py DATA oak-park [YEAR...]
    python benchmarks/alert_seasons.py DATA stations [ID...]

DATA holds weather/ and outbreaks/. Each season takes about ten seconds, and all cores are used.
"""

import csv
import os
import sys
import time
from concurrent.futures import ProcessPoolExecutor
from datetime import date, datetime, timedelta
from functools import cache
from pathlib import Path

import numpy as np

from farm.clock import hour_of
from farm.quantities import Quantity
from gateway.config import Config
from gateway.replay import from_weather, replay
from sensors.loggers.weather import read_weather

DATA = Path(sys.argv[1])
DAY = timedelta(days=1)
RICE_DAYS = 120


def table(path):
    return list(csv.DictReader((DATA / path).read_text().splitlines()))


STATIONS = {row["id"]: row for row in table("weather/stations.csv")}


@cache
def weather(station):
    return read_weather(DATA / f"weather/{station}.csv.gz")


def hourly(station, quantity, first, days):
    """`[day, hour]`, by UTC days, which at Oak Park are those of standard time."""
    start = hour_of(datetime.fromisoformat(f"{first}T00:00Z"))
    return weather(station).during(range(start, start + 24 * days))[quantity].reshape(days, 24)


def season(station, crop, planted, since, until):
    """The season's texts, and the CPU seconds that they took."""
    place = STATIONS[station]
    config = Config.model_validate(
        {
            "farm": {"timezone": place["tz"], "latitude": place["lat"], "longitude": place["lon"]},
            "fields": {"north": {"crop": crop, "planted": planted}},
            "recipients": {"owner": {"phone": "+12025550123"}},
        }
    )
    began = time.process_time()
    return replay(config, from_weather(weather(station)), since, until), time.process_time() - began


def hutton_days(first, last):
    """Worked out here, apart from the product: the second and later days of each period."""
    span = ("ie-oak-park", first - DAY, (last - first).days + 2)
    low = hourly(span[0], Quantity.AIR_TEMPERATURE, *span[1:]).min(axis=1)
    humid = (hourly(span[0], Quantity.RELATIVE_HUMIDITY, *span[1:]) >= 90).sum(axis=1)
    good = (low >= 10) & (humid >= 6)
    return [first + int(day) * DAY for day in np.flatnonzero(good[1:] & good[:-1])]


def oak_park_figures(seasons):
    """`seasons` holds the first day, the last day, the first blight and the dates of the texts."""
    covered, early, warned, count = [], 0, 0, 0
    for first, last, blight, texts in seasons:
        days = hutton_days(first, last)
        covered += [any(0 <= (day - text).days < 7 for text in texts) for day in days]
        seconds = [day for day in days if day - DAY not in days]
        # Early: no period is under way, and one's second day begins within the forecast's three days.
        early += sum(
            text not in days and any(0 < (day - text).days <= 3 for day in seconds) for text in texts
        )
        warned += any(3 <= (blight - text).days <= 28 for text in texts)
        count += len(texts)
    return (
        f"{np.mean(covered):4.0%} of {len(covered)} Hutton days covered, "
        f"{count / len(seasons):4.1f} texts a season, "
        f"{warned} of {len(seasons)} outbreaks warned of, {early / count:3.0%} early"
    )


def blight_texts(messages):
    return [m.created.date() for m in messages if any(news.subject == "late_blight" for news in m.news)]


def oak_park(pool, years):
    rows = [
        r
        for r in table("outbreaks/potato-late-blight-oak-park/seasons.csv")
        if not years or r["year"] in years
    ]
    planted = [date.fromisoformat(row["planting_date"]) for row in rows]
    spans = [(day + 21 * DAY, date(day.year, 9, 15)) for day in planted]
    runs = [
        pool.submit(season, "ie-oak-park", "potato", day, *span)
        for day, span in zip(planted, spans, strict=True)
    ]
    ours = [blight_texts(run.result()[0]) for run in runs]
    # The wrong year's weather: the texts of the year before, on the same dates.
    wrong = [
        [moved for text in texts if first <= (moved := text.replace(year=first.year))]
        for (first, _), texts in zip(spans, ours[-1:] + ours[:-1], strict=True)
    ]
    calendar = [[first + day * DAY for day in range(0, (last - first).days + 1, 14)] for first, last in spans]
    blights = [date.fromisoformat(row["first_blight_date"]) for row in rows]
    for name, texts in {"cropsentry": ours, "wrong year": wrong, "fortnightly": calendar}.items():
        seasons = [(*span, blight, each) for span, blight, each in zip(spans, blights, texts, strict=True)]
        print(f"{name:12}{oak_park_figures(seasons)}")
    print(f"slowest season: {max(run.result()[1] for run in runs):.1f} s of CPU")


def planting(station):
    """The start of the warm, wet half of the last year that has nearly all of its hours."""
    month = 5 if float(STATIONS[station]["lat"]) > 0 else 11
    days = [date(int(year), month, 15) for year in STATIONS[station]["years"].split()]
    known = {
        day: np.isfinite(hourly(station, Quantity.RELATIVE_HUMIDITY, day, RICE_DAYS)).mean() for day in days
    }
    return max(days, key=lambda day: (min(known[day], 0.95), day))


def spell_distance(station, planted, messages):
    """Days between the nearest warning and the season's three days with the most hours of 90 % humidity."""
    humid = (hourly(station, Quantity.RELATIVE_HUMIDITY, planted, RICE_DAYS) >= 90).sum(axis=1)
    sums = np.convolve(humid, np.ones(3), "valid")
    middles = [planted + (int(day) + 1) * DAY for day in np.flatnonzero(sums == sums.max())]
    warnings = [m.created.date() for m in messages if any(news.level > 0 for news in m.news)]
    return min((abs((text - middle).days) for text in warnings for middle in middles), default="-")


def most_in_a_week(messages):
    times = [message.created for message in messages]
    return max((sum(start <= other <= start + 7 * DAY for other in times) for start in times), default=0)


def stations(pool, names):
    plantings = {station: planting(station) for station in names or STATIONS}
    runs = {
        (station, crop): pool.submit(season, station, crop, day, day, day + (RICE_DAYS - 1) * DAY)
        for station, day in plantings.items()
        for crop in ("rice", "potato")
    }
    print("station           planted     rice  days to wettest  potato  most in a week  CPU s")
    for station, day in plantings.items():
        (rice, seconds), (potato, _) = (runs[station, crop].result() for crop in ("rice", "potato"))
        week, near = max(map(most_in_a_week, (rice, potato))), spell_distance(station, day, rice)
        print(f"{station:18}{day}{len(rice):6}{near:>17}{len(potato):8}{week:16}{seconds:7.1f}", flush=True)


if __name__ == "__main__":
    with ProcessPoolExecutor(len(os.sched_getaffinity(0))) as workers:
        {"oak-park": oak_park, "stations": stations}[sys.argv[2]](workers, sys.argv[3:])
