"""The options that `train outbreaks` and `evaluate outbreaks` share."""

from pathlib import Path
from typing import Annotated

import typer

from farm.dates import DateOrder
from forecaster.weather.settings import Kind
from gateway.training.scouting import LONGEST_LEAD

RecordsArgument = Annotated[
    Path | None,
    typer.Argument(
        metavar="[RECORDS]", help="A table of date, field, disease and score. Without it, farmers' replies."
    ),
]
WeatherOption = Annotated[
    Path | None, typer.Option(metavar="FILE", help="Every field's weather. Without it, the store's.")
]
DailyOption = Annotated[
    Path | None, typer.Option(metavar="FILE", help="Or a table of daily or weekly weather.")
]
DiseaseOption = Annotated[
    list[str] | None, typer.Option(metavar="NAME", help="Only this one. May be repeated.")
]
AtLeastOption = Annotated[
    float | None,
    typer.Option(metavar="SCORE", help="An outbreak is this score or more, not a first sighting."),
]
RiseOption = Annotated[
    float | None, typer.Option(metavar="POINTS", help="Or this much of a rise since the field's last visit.")
]
LeadOption = Annotated[
    int | None,
    typer.Option(
        min=1, max=LONGEST_LEAD, metavar="DAYS", help="How far ahead.", show_default="the shortest incubation"
    ),
]
KindOption = Annotated[
    list[Kind] | None,
    typer.Option("--model", case_sensitive=False, help="May be repeated.", show_default="a blend of all"),
]
OrderOption = Annotated[DateOrder | None, typer.Option(case_sensitive=False, help="If dates leave it open.")]
