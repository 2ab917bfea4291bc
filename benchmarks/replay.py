"""Time `replay` on simulated weather, for one field and for many.

Run from the checkout: python -m benchmarks.replay [--fields 200] [--days 3]

One field goes through a whole season. The many go through a few days in the middle of theirs, once with no
two alike, and once with ten planting dates to a crop. There is a frost rule, and each field has a grower.
"""

import argparse
import time
from datetime import UTC, date, datetime, timedelta

from farm.clock import hour_of
from gateway.config import Config
from gateway.replay import from_weather, replay
from sensors.simulator import simulate

CROPS = ("rice", "potato", "tomato", "cassava")
PLANTED, SEASON_DAYS, LONGITUDE = date(2026, 6, 20), 120, 85.8


def seconds(fields: int, plantings: int, since: date, days: int) -> float:
    """Of CPU."""
    tables = {"fields": {}, "recipients": {}, "rules": {"frost": {}}}
    tables["farm"] = {"timezone": "Asia/Kolkata", "latitude": 20.3, "longitude": LONGITUDE}
    for number in range(fields):
        turn, crop = divmod(number, len(CROPS))
        name, planted = f"field{number}", PLANTED - timedelta(turn % plantings)
        tables["fields"][name] = {"crop": CROPS[crop], "planted": planted}
        tables["recipients"][name] = {"email": f"{name}@example.org", "fields": [name]}
    config, start = Config.model_validate(tables), hour_of(datetime(2026, 3, 1, tzinfo=UTC))
    past = from_weather(simulate(range(start, start + 270 * 24), LONGITUDE, 24, seed=0))
    began = time.process_time()
    replay(config, past, since, since + timedelta(days - 1))
    return time.process_time() - began


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--fields", type=int, default=200)
    parser.add_argument("--days", type=int, default=3)
    arguments = parser.parse_args()
    fields, days = arguments.fields, arguments.days
    print(f"One rice field, {SEASON_DAYS} days: {seconds(1, 1, PLANTED, SEASON_DAYS):.1f} s")
    for label, plantings in ("no two alike", fields), ("ten planting dates to a crop", 10):
        daily = seconds(fields, plantings, PLANTED + timedelta(45), days) / days
        print(f"{fields} fields, {label}: {daily:.1f} s a day, {daily * SEASON_DAYS / 60:.0f} min a season")


if __name__ == "__main__":
    main()
