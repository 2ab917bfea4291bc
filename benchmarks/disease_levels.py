"""The share of days at each level, for each model and station.

python benchmarks/disease_levels.py WEATHER_FOLDER > docs/disease-levels.md

The folder holds `stations.csv`, with `id`, `lat` and `tz`, and an `<id>.csv.gz` for each station.
"""

import csv
import sys
from collections import Counter, defaultdict
from datetime import date, timedelta
from pathlib import Path
from zoneinfo import ZoneInfo

from farm.crops import CROPS
from farm.diseases import DISEASES
from farm.risks import Level
from forecaster.diseases.catalogue import MODELS
from forecaster.diseases.engine import rate_weather
from forecaster.diseases.history import LocalDays
from sensors.loggers.weather import read_weather

INTRODUCTION = """\
# How often each disease model fires

<!-- Written by `python benchmarks/disease_levels.py WEATHER_FOLDER > docs/disease-levels.md`. -->

Each cell is the percentage of known days that were low / moderate / high. In brackets is the percentage of
all days that were unknown, and a dash means too little weather. Seasons start on 1 May in the north and
1 November in the south, or with a perennial's spring, and count if the station has half of their days. They
last as long as the model's crop stages, up to 120 days, with default thresholds and no sprays. Models that
need a setting of yours are left out. These are weather stations, not crops: a canopy is usually wetter.

The records are from INMET (`br-`), city and airport reports (`cn-`), the Organization for Tropical Studies
(`cr-`), Met Éireann (`ie-`), KMA (`kr-`), ForestGEO (`my-`), and NOAA, USDA and Andres Patrignani (`us-`).
"""


def seasons(model, latitude, years):
    crop = CROPS[model.crops[0]]
    first, until = (crop.stages.get(stage, 0) for stage in model.stages)
    month, day = (crop.wakes_in, 15) if crop.wakes_in else (5, 1)
    for year in years:
        start = date(year, month + 6 * (latitude < 0), day) + timedelta(first if crop.wakes_in else 0)
        yield start, start + timedelta(min(until - first, 120) - 1)


def shares(model, weather, zone, latitude):
    local, counts = LocalDays.of_weather(zone, weather), Counter()
    years = range(local.date_of(weather.hours[0]).year, local.date_of(weather.hours[-1]).year + 1)
    for first, last in seasons(model, latitude, years):
        days = rate_weather(model, weather.during(local.hours(first - timedelta(30), last)), zone, first).days
        if sum(day.favourable_hours is not None for day in days) >= len(days) / 2:
            counts.update(day.level for day in days)
    unknown = counts.pop(Level.UNKNOWN, 0)
    if not (known := counts.total()):
        return "-"
    cell = " / ".join(
        f"{100 * counts[level] / known:.0f}" for level in (Level.LOW, Level.MODERATE, Level.HIGH)
    )
    return f"{cell} ({share})" if (share := round(100 * unknown / (known + unknown))) else cell


def main(folder):
    with (folder / "stations.csv").open() as file:
        stations = sorted(csv.DictReader(file), key=lambda station: abs(float(station["lat"])))
    weathers = {station["id"]: read_weather(folder / f"{station['id']}.csv.gz") for station in stations}
    tables = defaultdict(list)
    for model in MODELS.values():
        if None not in model.limits.values():
            tables[model.crops[0].capitalize(), DISEASES[model.disease].title].append(model)
    print(INTRODUCTION, end="")
    for (crop, disease), models in tables.items():
        names = [f"`{model.name}`" + (f" ({model.caveat})" if model.caveat else "") for model in models]
        print(f"\n## {crop}: {disease}\n\n| Station | Latitude | {' | '.join(names)} |")
        print("| --- " * (len(models) + 2) + "|")
        for station in stations:
            zone, latitude = ZoneInfo(station["tz"]), float(station["lat"])
            cells = (shares(model, weathers[station["id"]], zone, latitude) for model in models)
            print(f"| {station['id']} | {latitude:.0f} | {' | '.join(cells)} |")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
