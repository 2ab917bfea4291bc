"""Weather files and their positions, for training and scoring the forecaster."""

import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Annotated

import typer

from farm import tables
from farm.errors import BadInput
from farm.numbers import parse_number
from farm.quantities import SCALES
from farm.settings import suggest
from farm.site import parse_zone
from farm.weather import Weather
from forecaster.weather.history import Record, Station
from forecaster.weather.scores import Score
from gateway.config import Config
from gateway.options import print_table
from learning.folder import Source
from sensors.loggers.weather import read_weather

INDEX = "stations.csv"
_NEEDED = {"id": ["station"], "lat": ["latitude"], "lon": ["longitude"]}
_OPTIONAL = {"tz": ["timezone", "time zone"], "publisher": [], "licence": ["license"]}

WeatherArgument = Annotated[
    list[Path] | None,
    typer.Argument(metavar="[WEATHER]...", help=f"The farm's weather files, or a folder with a {INDEX}."),
]
LeaveOutOption = Annotated[
    list[str] | None, typer.Option(metavar="STATION", help="Do not train on this station. May be repeated.")
]
StepsOption = Annotated[int | None, typer.Option(min=1, help="Batches for each network.")]


def read_records(paths: Sequence[Path], config: Config | None) -> list[Record]:
    records = []
    for path in paths:
        if path.is_dir():
            records += [_listed(row, path) for row in tables.read_records(path / INDEX, _NEEDED, _OPTIONAL)]
        elif config:
            name = path.name.removesuffix(".gz").removesuffix(".csv")  # as a folder's index would name it
            records.append(farm_record(name, config, read_weather(path, farm=config.farm)))
        else:
            raise BadInput(f"{path}: its position is unknown; give --config, or a folder with a {INDEX}")
    if not records:
        raise BadInput(f"{paths[0] / INDEX}: it lists no station")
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


def _listed(row: tables.Record, folder: Path) -> Record:
    name, place = row.cells["id"], f"{folder / INDEX}, line {row.line}"
    latitude, longitude = parse_number(row.cells["lat"]), parse_number(row.cells["lon"])
    if not (abs(latitude) <= 90 and abs(longitude) <= 180) or re.search(
        "[sw]", row.cells["lat"] + row.cells["lon"], re.I
    ):
        raise BadInput(f"{place}: give lat and lon in degrees, negative for south and west")
    try:
        zone = parse_zone(row.cells["tz"]) if row.cells["tz"] else None
    except ValueError as error:
        raise BadInput(f"{place}: {error}") from error
    files = [file for file in sorted(folder.iterdir()) if file.name.lower().startswith(f"{name.lower()}.")]
    if not files:
        raise BadInput(f"{place}: there is no file for {name!r}, such as {name}.csv")
    credit, licence = (row.cells[key] or "not stated" for key in ("publisher", "licence"))
    station = Station(read_weather(files[0], zone, latitude), latitude, longitude)
    return Record(Source(name=name, credit=credit, licence=licence), station)
