"""`cropsentry import`."""

import sys
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, nullcontext
from pathlib import Path
from typing import Annotated

import typer

from farm.clock import format_time, from_micros, system_clock, to_micros
from farm.dates import DateOrder
from farm.errors import BadInput
from farm.memory import map_large_blocks
from gateway.config import load_config, load_config_if_any
from gateway.options import ConfigOption, JsonOption, print_json
from sensors.loggers.importing import Outcome, Progress, import_file
from sensors.loggers.options import Options, parse_choice
from sensors.loggers.reader import LoggerFile
from sensors.loggers.zones import parse_clock
from sensors.payloads.message import is_name
from store.database import open_store


def main(
    path: Annotated[
        Path, typer.Argument(metavar="FILE", help="CSV or text, gzipped or not; xlsx; or WeeWX's.")
    ],
    sensor: Annotated[
        str | None, typer.Option(metavar="NAME", help="The sensor whose readings these are.")
    ] = None,
    timezone: Annotated[
        str | None,
        typer.Option(
            metavar="ZONE", help="The logger's clock, unless the file says: Asia/Kolkata, or UTC-6."
        ),
    ] = None,
    date_order: Annotated[
        DateOrder | None, typer.Option(case_sensitive=False, help="For dates like 01/02/2026.")
    ] = None,
    column: Annotated[
        list[str] | None,
        typer.Option(
            metavar="NAME=QUANTITY[:UNIT]",
            help="What a column holds, by its header or number; or NAME=time, or NAME=skip. May be repeated.",
        ),
    ] = None,
    source: Annotated[
        str | None,
        typer.Option(metavar="NAME", help="Which station or device to take, in a file of several."),
    ] = None,
    replace: Annotated[
        bool, typer.Option("--replace", help="Undo this file's earlier import, and overwrite its instants.")
    ] = False,
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="Show what would be read. Store nothing.")
    ] = False,
    config: ConfigOption = None,
    json: JsonOption = False,
) -> None:
    """Read a logger's file into the store, and show what each column was taken for."""
    map_large_blocks()
    settings = load_config_if_any(config) if dry_run else load_config(config)
    state_dir = settings.state_dir if settings and not dry_run else None
    choices = [parse_choice(text) for text in column or ()]
    zone = parse_clock(timezone) if timezone else None
    place = (settings.farm.timezone, settings.farm.latitude) if settings else ()
    options = Options(zone, date_order, choices, *place)
    with _progress_bar(path) as start_bar:
        file = LoggerFile(path, options, source, sensor)
        sensors = _sensors(file, sensor)
        with closing(open_store(state_dir)) if state_dir else nullcontext() as db:
            now = to_micros(system_clock())
            outcome = import_file(db, file, sensors, now, replace, start_bar(len(file.survey.times)))
    if json:
        _print_rows(file, sensors, outcome)
    else:
        _print_columns(file, sensors, outcome)
        _print_totals(file, outcome, dry_run)
    _warn(file, options, outcome)


def _sensors(file: LoggerFile, sensor: str | None) -> dict[str, str]:
    """The sensor for each of the file's sources."""
    if sensor is not None and file.rival_sources:
        raise BadInput(
            f"{file.path}: it holds several stations or devices ({file.rival_sources}); "
            "pick one with --source, or leave --sensor out to store each under its own name"
        )
    sensors = {source: source if sensor is None else sensor for source in file.sources}
    for name in sensors.values():
        if not is_name(name):
            problem = f"{name!r} cannot be a sensor's name" if name else "it does not name its sensor"
            raise BadInput(f"{file.path}: {problem}; give one with --sensor, such as --sensor north-air")
    return sensors


@contextmanager
def _progress_bar(path: Path) -> Iterator[Callable[[int], Progress]]:
    """A bar on a terminal, which only pulses until it is given the number of rows."""
    if not sys.stderr.isatty():
        yield lambda total: lambda rows: None
        return
    from rich import console, markup, progress

    with progress.Progress(console=console.Console(stderr=True), transient=True) as bar:
        task = bar.add_task(markup.escape(path.name), total=None)

        def start(total: int) -> Progress:
            bar.update(task, total=total)
            return lambda rows: bar.advance(task, rows)

        yield start


def _print_rows(file: LoggerFile, sensors: dict[str, str], outcome: Outcome) -> None:
    for column in file.columns:
        taken = (column.track.source, column.quantity) if column.unit and column.quantity else None
        print_json(
            {
                "column": column.track.name,
                "sensor": sensors.get(column.track.source),
                "quantity": taken and column.quantity,
                "unit": column.unit and column.unit.name,
                "readings": outcome.read[taken] if taken else 0,
                "remark": column.remark,
            }
        )


def _print_columns(file: LoggerFile, sensors: dict[str, str], outcome: Outcome) -> None:
    survey = file.survey
    names = " + ".join(survey.sheet.names[position] for position in survey.time_columns.positions)
    zone = survey.zone or "the zone that it states"
    for source, sensor in sensors.items():
        print(f"{sensor}:\n  {names} -> time, in {zone}")
        columns = [column for column in file.columns if column.track.source == source and column.track.count]
        for column in file.columns:
            if column.track.source == source and column.quantity and column.unit:
                remark = f" ({column.remark})" if column.remark else ""
                count = outcome.read[source, column.quantity]
                print(f"  {column.track.name} -> {column.quantity} in {column.unit.name}{remark}: {count:,}")
        for column in columns:
            if column.quantity and not column.unit:
                print(f"  {column.track.name} is left out: {column.remark}")
        if unknown := [column.track.name for column in columns if not column.quantity]:
            print(f"  Not used: {', '.join(unknown)}")


def _print_totals(file: LoggerFile, outcome: Outcome, dry_run: bool) -> None:
    first, last = (format_time(from_micros(time)) for time in file.survey.span)
    print(f"{outcome.read.total():,} readings from {first} to {last}.")
    if dry_run:
        print("Dry run: nothing was stored.")
        return
    if outcome.removed:
        print(f"Removed {outcome.removed:,} earlier readings.")
    print(f"Stored {outcome.new:,} new readings; {outcome.read.total() - outcome.new:,} were there already.")


def _warn(file: LoggerFile, options: Options, outcome: Outcome) -> None:
    survey = file.survey
    warnings = {
        f"damaged rows were left out; {survey.complaint}": survey.damaged,
        f"cells are not numbers, such as {next(iter(file.garbled), '')!r}": file.garbled.total(),
        "readings repeat an earlier row's time with another value, and were left out": outcome.conflicting,
        "rows are dated 1970, by a clock that was not set, and were left out": survey.unset,
        "readings are dated in the future, and were left out": outcome.mistimed,
        "readings are outside the possible range, and are kept as doubtful": outcome.impossible,
        "readings differ from those already stored, which stay; --replace overwrites them": outcome.differing,
    }
    for text, count in warnings.items():
        if count:
            print(f"{file.path}: {count:,} {text}", file=sys.stderr)
    if options.zone and survey.stated_zone and str(options.zone) != str(survey.stated_zone):
        print(
            f"{file.path}: it states its own zone, {survey.stated_zone}, so --timezone is unused",
            file=sys.stderr,
        )
