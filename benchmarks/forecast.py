"""The forecaster at stations that it was not trained on: beside Chronos, on poor histories, and corrected.

python benchmarks/forecast.py [chronos|histories|correction] [--stations DIR] [--trained DIR] [--starts 30]

Chronos needs `pip install chronos-forecasting`, and fetches its weights from Hugging Face.
"""

import argparse
import time
from collections import defaultdict
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np

from farm.weather import Weather
from forecaster.weather.correction import LEARNING_HOURS, Correction, improve
from forecaster.weather.history import FORECAST, HEARD, HISTORY_HOURS, LEAD_HOURS, RAIN, SOIL
from forecaster.weather.model import NAME, SHIPPED, Forecaster
from forecaster.weather.physics import daylight
from forecaster.weather.scores import average, band_of, score
from forecaster.weather.simulation import put_under_glass, simulate_soil
from gateway.options import print_table
from gateway.training.stations import print_scores, read_records

STATIONS = Path(__file__).resolve().parents[2] / "shared/data/weather"
PEERS = ("amazon/chronos-2", "amazon/chronos-bolt-small")


def spread_starts(station, count):
    usable = station.starts(every=1, history=HISTORY_HOURS)
    return np.sort(np.random.default_rng(0).choice(usable, min(count, len(usable)), replace=False))


def during(station, first, last):
    return replace(station, weather=station.weather.during(range(first, last)))


def ours(forecaster, station, start):
    quantiles = forecaster.quantiles(station, np.array([start]))[0]
    forecaster.patterns.trajectories(quantiles, start, station.longitude)
    return band_of(quantiles)


def chronos(pipeline, station, start):
    """Chronos-2 takes every quantity together, as ours does. Bolt can only take each alone."""
    import torch

    history = station.before(np.array([start]))[0]
    known = np.isfinite(history).any(axis=1)
    wanted = known[: len(FORECAST)]
    together = type(pipeline).__name__ == "Chronos2Pipeline"
    inputs = history[known][None] if together else history[: len(FORECAST)][wanted]
    found, _ = pipeline.predict_quantiles(
        torch.from_numpy(inputs), prediction_length=LEAD_HOURS, quantile_levels=[0.1, 0.5, 0.9]
    )
    band = np.full((len(FORECAST), LEAD_HOURS, 3), np.nan)
    band[wanted] = (found[0] if together else found)[: wanted.sum()].numpy()
    return band


def beside_chronos(forecaster, stations, count):
    import torch
    from chronos import BaseChronosPipeline

    torch.set_num_threads(1)
    models = {name: partial(chronos, BaseChronosPipeline.from_pretrained(name)) for name in PEERS}
    models["cropsentry"] = partial(ours, forecaster)
    scores, seconds = defaultdict(list), defaultdict(list)
    for station in stations:
        starts = spread_starts(station, count)
        for name, model in models.items():
            bands = []
            for start in starts.tolist():
                past, began = during(station, start - HISTORY_HOURS, start), time.process_time()
                bands.append(model(past, start))
                seconds[name].append(time.process_time() - began)
            scores[name] += score(np.array(bands), station, starts)
    print_scores({name: average(each) for name, each in scores.items()})
    print()
    print_table(
        [["", "CPU ms a site"], *([name, f"{1000 * np.median(each):.1f}"] for name, each in seconds.items())]
    )


def altered(station, change):
    hours = station.weather.hours
    table = station.table(hours)
    change(table, daylight(station), np.random.default_rng(1))
    return replace(station, weather=Weather(hours, dict(zip(HEARD, table[:, None], strict=True))))


def lose_hours(table, sun, random):
    table[:, random.random(len(sun)) < 0.3] = np.nan


def keep_air(table, sun, random):
    table[SOIL:] = np.nan


def water(watering, table, sun, random):
    table[SOIL] = simulate_soil(table[RAIN], sun, random, watering)


def histories(forecaster, stations, count):
    """Each case gives the hours known before a forecast, what becomes of them, and if outcomes change too."""
    cases = {
        "28 days": (HISTORY_HOURS, 0, None, False),
        "14 days": (14 * 24, 0, None, False),
        "3 days": (72, 0, None, False),
        "1 day": (24, 0, None, False),
        "the last 12 hours lost": (HISTORY_HOURS, 12, None, False),
        "30 % of hours lost": (HISTORY_HOURS, 0, lose_hours, False),
        "temperature and humidity only": (HISTORY_HOURS, 0, keep_air, False),
        "simulated greenhouse": (HISTORY_HOURS, 0, put_under_glass, True),
        "simulated irrigation": (HISTORY_HOURS, 0, partial(water, "irrigated"), True),
        "simulated paddy": (HISTORY_HOURS, 0, partial(water, "flooded"), True),
    }
    rows = [["", "°C", "width", "within", "RH", "width", "within", "soil", "no change", "within"]]
    for name, (first, last, change, lasting) in cases.items():
        scores, widths = [], []
        for station in stations:
            starts = spread_starts(station, count)
            seen = altered(station, change) if change else station
            bands = np.array(
                [ours(forecaster, during(seen, at - first, at - last), at) for at in starts.tolist()]
            )
            scores += [
                each for each in score(bands, seen if lasting else station, starts) if each.span == "1-24 h"
            ]
            widths.append(np.nanmean(np.ptp(bands[:, :SOIL, :24], axis=-1), axis=(0, 2)))
        means, cells = average(scores), []
        for each, beside in zip(means, [*np.mean(widths, axis=0), means[-1].naive_error], strict=False):
            cells += [f"{each.error:#.3g}", f"{beside:#.3g}", f"{each.coverage:.0%}"]
        rows.append([name, *cells, *[""] * (9 - len(cells))])
    print("Hours 1-24: mean absolute error, the width of p10-p90, and the share of outcomes within it\n")
    print_table(rows)


def correction(forecaster, stations, count):
    """Review every four weeks for up to a year, and score only the weeks that follow each review."""
    for title, change in (("As measured", None), ("In a simulated greenhouse", put_under_glass)):
        scores = defaultdict(list)
        for whole in stations:
            station, current, trials = altered(whole, change) if change else whole, Correction.none(), []
            for review in station.weather.hours[LEARNING_HOURS : -28 * 24 : 28 * 24][:13]:
                current = (
                    improve(forecaster, during(station, review - LEARNING_HOURS, review), current) or current
                )
                starts = np.arange(review, review + 28 * 24, 11)
                plain = forecaster.quantiles(station, starts)
                trials.append((starts, plain, current.apply(plain)))
            starts, *both = map(np.concatenate, zip(*trials, strict=True))
            for name, quantiles in zip(("plain", "corrected"), both, strict=True):
                scores[name] += score(band_of(quantiles), station, starts)
        print(f"\n{title}\n")
        print_scores({name: average(each) for name, each in scores.items()})


def main():
    parts = {"chronos": beside_chronos, "histories": histories, "correction": correction}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("part", nargs="?", choices=parts, default="chronos")
    parser.add_argument("--stations", type=Path, default=STATIONS)
    parser.add_argument("--trained", type=Path, default=SHIPPED / NAME)
    parser.add_argument("--starts", type=int, default=30, help="forecasts at each station")
    options = parser.parse_args()

    forecaster = Forecaster(options.trained)
    seen = {source.name for source in forecaster.card.trained_on}
    records = [record for record in read_records([options.stations], None) if record.source.name not in seen]
    print("At", ", ".join(record.source.name for record in records), end="\n\n")
    parts[options.part](forecaster, [record.station for record in records], options.starts)


if __name__ == "__main__":
    main()
