import shlex
import sys
from itertools import islice
from pathlib import Path
from random import Random
from typing import Annotated

import typer

from farm.clock import hour_of, system_clock
from farm.errors import BadInput
from forecaster.weather.history import HEARD, Record
from forecaster.weather.making import MARGIN, NEW_STEPS, TUNING_STEPS, make_new, retrain
from forecaster.weather.model import NAME, load_forecaster
from gateway.config import Config, load_config, load_config_if_any
from gateway.options import ConfigOption
from gateway.outlook import sites
from gateway.training.stations import (
    LeaveOutOption,
    StepsOption,
    WeatherArgument,
    farm_record,
    print_scores,
    read_records,
    split,
)
from learning.training import is_leader
from store.database import open_store
from store.weather import field_weather

STORED_HOURS = 5 * 365 * 24
MOST_FIELDS = 30  # tuning draws too few examples to use more


def main(
    weather: WeatherArgument = None,
    output: Annotated[
        Path | None,
        typer.Option(metavar="DIR", file_okay=False, help="Train new models from nothing, into DIR."),
    ] = None,
    leave_out: LeaveOutOption = None,
    steps: StepsOption = None,
    config_path: ConfigOption = None,
) -> None:
    """Tune the forecaster to the farm, on its stored readings or on WEATHER files.

    The result takes over only if it beats the current forecaster on the last quarter of that weather.
    """
    if leave_out and not output:
        raise BadInput("--leave-out goes with --output; to tune on fewer files, name only those")
    config = load_config_if_any(config_path) if weather and output else load_config(config_path)
    records = _stored(config) if config and not weather else read_records(weather or [], config)
    records, left_out = split(records, leave_out or [])
    command = shlex.join(["cropsentry", *sys.argv[1:]])
    if output:
        make_new(records, left_out, steps or NEW_STEPS, output, command)
        if is_leader():
            print(f"Wrote {output}.")
        return

    assert config
    home = config.state_dir / "models" / NAME
    current = load_forecaster(config.state_dir, config.forecast.models)
    if contest := retrain(current, records, steps or TUNING_STEPS, home, command):
        print_scores({"current": contest.current, "retrained": contest.retrained})
        verdict = (
            f"It takes over, from {home}."
            if contest.won
            else f"It needs {MARGIN:.0%}, so the current one stays."
        )
        print(
            f"\nOn the last quarter of the weather, the retrained model gains {contest.gain:.1%}. {verdict}"
        )


def _stored(config: Config) -> list[Record]:
    db, now = open_store(config.state_dir), hour_of(system_clock())
    fields = list(sites(config).values())
    Random(0).shuffle(fields)
    hours = range(now - STORED_HOURS, now)
    records = (farm_record(", ".join(each), config, field_weather(db, each, hours, HEARD)) for each in fields)
    if usable := list(islice((each for each in records if len(each.station.starts(every=1))), MOST_FIELDS)):
        return usable
    raise BadInput("no field has four days of readings yet; import some, or name weather files")
