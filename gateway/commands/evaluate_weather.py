import shlex
import sys
from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated

import numpy as np
import typer

from farm.errors import BadInput
from forecaster.weather.evaluation import EVERY, HISTORY, compare
from forecaster.weather.history import Record
from forecaster.weather.infection_days import Chances, infection_chances
from forecaster.weather.model import Forecaster
from forecaster.weather.plots import plot_errors, plot_reliability
from gateway.config import load_config_if_any
from gateway.options import ConfigOption, print_table
from gateway.training.stations import (
    LeaveOutOption,
    StepsOption,
    WeatherArgument,
    print_scores,
    read_records,
    split,
)
from learning.folder import Card


def main(
    weather: WeatherArgument = None,
    leave_out: LeaveOutOption = None,
    trained: Annotated[
        Path | None,
        typer.Option(metavar="DIR", help="Train nothing: score this model folder where it was not trained."),
    ] = None,
    steps: StepsOption = None,
    plots: Annotated[Path, typer.Option(metavar="DIR", file_okay=False, help="Where the plots go.")] = Path(),
    config_path: ConfigOption = None,
) -> None:
    """Compare the five kinds of forecaster, and their blends, at stations left out of training.

    With neither --leave-out nor --trained, every third place is left out, with its neighbours.
    """
    if not weather:
        raise BadInput("name a folder of stations, or weather files")
    records = read_records(weather, load_config_if_any(config_path))
    if trained:
        seen = {source.name for source in Card.read(trained).trained_on}
        chosen = split(records, leave_out)[1] if leave_out else records
        _report(trained, _scorable([record for record in chosen if record.source.name not in seen]), plots)
        return

    from forecaster.weather.making import NEW_STEPS, make_new
    from learning.training import is_leader

    kept, left_out = split(records, leave_out or _every_third_place(records))
    left_out = _scorable(left_out)
    with TemporaryDirectory() as scratch:
        make_new(kept, [], steps or NEW_STEPS, Path(scratch), shlex.join(["cropsentry", *sys.argv[1:]]))
        if is_leader():
            _report(Path(scratch), left_out, plots)


def _every_third_place(records: Sequence[Record]) -> list[str]:
    """Stations within five degrees share their weather, so they stay or go together."""
    positions = np.array([(station.latitude, station.longitude) for _, station in records])
    near = np.abs(positions[:, None] - positions).max(axis=2) < 5
    _, places = np.unique(np.linalg.matrix_power(near, len(near)).argmax(axis=1), return_inverse=True)
    if not places.any():
        raise BadInput("this weather is all from one place; to score a model on it, give --trained")
    return [record.source.name for record, place in zip(records, places, strict=True) if place % 3 == 1]


def _scorable(records: Sequence[Record]) -> list[Record]:
    if found := [record for record in records if len(record.station.starts(EVERY, HISTORY))]:
        return found
    raise BadInput("nothing to score: that takes 17 days of weather from a station not used in training")


def _report(folder: Path, records: Sequence[Record], plots: Path) -> None:
    stations = [record.station for record in records]
    comparison = compare(folder, stations)
    names = ", ".join(record.source.name for record in records)
    print(f"Mean absolute error, and share within p10-p90, at {names}\n")
    print_scores(comparison.scores)
    by_event = {
        event: found for event, found in infection_chances(Forecaster(folder), stations).items() if found
    }
    print("\nBrier score for an infection day tomorrow\n")
    print_table([["", "forecast", "persistence", "climate", "gain"], *map(_brier_row, by_event.items())])
    try:
        plots.mkdir(parents=True, exist_ok=True)
        plot_errors(comparison.by_lead, plots / "forecast-errors.png")
        plot_reliability(by_event, plots / "forecast-reliability.png")
    except OSError as error:
        raise BadInput(f"cannot write the plots in {plots}: {error.strerror}") from error
    print(f"\nDrew forecast-errors.png and forecast-reliability.png in {plots.absolute()}")


def _brier_row(item: tuple[str, list[Chances]]) -> list[str]:
    """The gain is over whichever baseline is better at each station."""
    event, stations = item
    briers = np.array([[each.brier(chance) for chance in each[1:]] for each in stations])
    best = briers[:, 1:].min(axis=1).mean()
    gain = f"{1 - briers[:, 0].mean() / best:.0%}" if best else "-"
    return [event, *(f"{brier:.3f}" for brier in briers.mean(axis=0)), gain]
