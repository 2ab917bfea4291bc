"""Weather files and their positions, for training and scoring the forecaster."""

import csv
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Annotated

import typer
from pydantic import BaseModel, Field, ValidationError

from farm.errors import BadInput
from farm.quantities import SCALES
from farm.settings import plain_word, suggest
from farm.weather import Weather
from forecaster.weather.history import Record, Station
from forecaster.weather.scores import Score
from gateway.config import Config
from learning.folder import Source
from sensors.loggers.weather import read_weather

INDEX = "stations.csv"

WeatherArgument = Annotated[
    list[Path] | None,
    typer.Argument(metavar="[WEATHER]...", help=f"The farm's weather files, or a folder with a {INDEX}."),
]
LeaveOutOption = Annotated[
    list[str] | None, typer.Option(metavar="STATION", help="Do not train on this station. May be repeated.")
]
StepsOption = Annotated[int | None, typer.Option(min=1, help="Batches for each network.")]


class _Entry(BaseModel):
    id: str
    lat: float = Field(ge=-90, le=90)
    lon: float = Field(ge=-180, le=180)
    publisher: str = "not stated"
    licence: str = "not stated"


def read_records(paths: Sequence[Path], config: Config | None) -> list[Record]:
    records = []
    for path in paths:
        if path.is_dir():
            records += [_listed(entry, path) for entry in _read_index(path / INDEX)]
        elif config:
            records.append(farm_record(path.name, config, read_weather(path, config.farm.timezone)))
        else:
            raise BadInput(f"{path}: its position is unknown; give --config, or a folder with a {INDEX}")
    for source, station in records:
        if not len(station.starts(every=1)):
            raise BadInput(
                f"{source.name}: this has under four days of temperature, humidity or soil moisture"
            )
    return records


def farm_record(name: str, config: Config, weather: Weather) -> Record:
    source = Source(name=name, credit=config.farm.name, licence="the farm's own")
    return Record(source, Station(weather, config.farm.latitude, config.farm.longitude))


def split(records: Sequence[Record], left_out: Sequence[str]) -> tuple[list[Record], list[Record]]:
    """Those to train on, and those left out."""
    names = [record.source.name for record in records]
    for name in left_out:
        if name not in names:
            raise BadInput(f"--leave-out: there is no station {name!r}; {suggest(name, names)}")
    kept = [record for record in records if record.source.name not in left_out]
    if not kept:
        raise BadInput("--leave-out leaves no station to train on")
    return kept, [record for record in records if record.source.name in left_out]


def print_scores(by_model: Mapping[str, Sequence[Score]]) -> None:
    """A Markdown table of mean absolute errors, with the share of outcomes from p10 to p90 in brackets."""
    first = next(iter(by_model.values()))
    rows = [
        ["", *(f"{SCALES[each.quantity].unit}, {each.span}" for each in first)],
        ["yesterday / no change", *(f"{each.naive_error:#.3g}" for each in first)],
    ]
    for name, scores in by_model.items():
        rows.append([name, *(f"{each.error:#.3g} ({each.coverage:.0%})" for each in scores)])
    print_table(rows)


def print_table(rows: Sequence[Sequence[str]]) -> None:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for row in (rows[0], ["-" * width for width in widths], *rows[1:]):
        print("|", " | ".join(map(str.ljust, row, widths)), "|")


def _read_index(path: Path) -> list[_Entry]:
    try:
        with path.open(encoding="utf-8-sig", newline="") as file:
            return [
                _Entry(**{plain_word(key): cell for key, cell in row.items()}) for row in csv.DictReader(file)
            ]
    except (OSError, ValidationError) as error:
        raise BadInput(f"{path}: cannot read the stations' id, lat and lon: {error}") from error


def _listed(entry: _Entry, folder: Path) -> Record:
    file = next((file for file in sorted(folder.iterdir()) if file.name.startswith(f"{entry.id}.")), None)
    if not file:
        raise BadInput(f"{folder / INDEX}: there is no file for {entry.id!r}, such as {entry.id}.csv")
    source = Source(name=entry.id, credit=entry.publisher, licence=entry.licence)
    return Record(source, Station(read_weather(file), entry.lat, entry.lon))
