"""`cropsentry risk`."""

import json
import sys
from datetime import date, timedelta
from pathlib import Path
from typing import Annotated, Any
from zoneinfo import ZoneInfo

import typer

from farm.dates import parse_dates
from farm.errors import BadInput
from farm.reasons import describe
from farm.risks import DayRisk, Risk
from farm.weather import Weather
from forecaster.diseases.engine import rate_weather
from forecaster.diseases.history import LocalDays
from forecaster.diseases.lookup import crop_models, model_named, with_thresholds
from forecaster.diseases.model import Model
from forecaster.diseases.settings import Estimator, Wetness
from gateway.config import Config, load_config_if_any
from gateway.options import ConfigOption, JsonOption, ZoneOption, print_json
from sensors.loggers.weather import read_weather

_EARLIEST_PLANTING = timedelta(days=3 * 366)  # before the weather begins


def main(
    file: Annotated[Path, typer.Argument(metavar="WEATHER", help="A weather or logger file.")],
    model: Annotated[
        list[str] | None, typer.Option(metavar="NAME", help="A model, as `models` lists them. Repeatable.")
    ] = None,
    crop: Annotated[str | None, typer.Option(help="Use all of this crop's models.")] = None,
    zone: ZoneOption = None,
    planted: Annotated[
        str | None, typer.Option(metavar="DATE", help="Day 1.", show_default="the file's first date")
    ] = None,
    sprayed: Annotated[list[str] | None, typer.Option(metavar="DATE", help="A spray. Repeatable.")] = None,
    changes: Annotated[
        list[str] | None, typer.Option("--set", metavar="KEY=VALUE", help="Change a threshold. Repeatable.")
    ] = None,
    wetness: Annotated[
        Estimator, typer.Option(case_sensitive=False, help="How to estimate leaf wetness with no sensor.")
    ] = "humidity",
    plot: Annotated[Path | None, typer.Option(metavar="FILE", help="Draw a PNG, SVG or PDF chart.")] = None,
    as_json: JsonOption = False,
    config_path: ConfigOption = None,
) -> None:
    """Rate each day of a weather file with a disease model. Days are in local standard time."""
    config = load_config_if_any(config_path)
    models = _models(model or [], crop, changes or [], config)
    zone = zone or (config.farm.timezone if config else None)
    if not zone:
        raise BadInput("say where the days begin and end, such as with --timezone Asia/Kolkata")
    first = _date("--planted", planted) if planted else None
    sprays = [_date("--sprayed", text) for text in sprayed or []]
    weather = read_weather(file, zone, farm=config.farm if config else None)
    if first:
        _check_planting(first, weather, zone)
    risks = [rate_weather(each, weather, zone, first, Wetness(wetness), sprays) for each in models]

    lacking = [f"{risk.model} {describe(risk.unavailable)}" for risk in risks if risk.unavailable]
    if len(lacking) == len(risks):
        raise BadInput(f"{file}: {'; '.join(lacking)}")
    for line in lacking:
        print(f"{file}: {line}", file=sys.stderr)
    rated = [(each, risk) for each, risk in zip(models, risks, strict=True) if not risk.unavailable]
    if plot:
        from gateway.risk_chart import save_chart  # matplotlib is slow to load

        save_chart(rated, plot)
    for each, risk in rated:
        if as_json:
            for day in risk.days:
                print_json(_row(risk, day))
        elif not plot:
            _print_table(each, risk)


def _models(names: list[str], crop: str | None, changes: list[str], config: Config | None) -> list[Model]:
    thresholds = {key.strip(): _value(value) for key, _, value in (text.partition("=") for text in changes)}
    if not (names or crop):
        raise BadInput("name a model with --model, or a crop with --crop; `cropsentry models` lists them")
    diseases = config.diseases if config else {}
    try:
        models = [model_named(name, diseases) for name in names] + (
            crop_models(crop, diseases) if crop else []
        )
        return with_thresholds([*{model.key: model for model in models}.values()], thresholds, "--set")
    except ValueError as error:
        raise BadInput(str(error)) from error


def _value(text: str) -> Any:
    try:
        return json.loads(text)
    except ValueError:
        return text.strip()  # a word needs no quotes


def _date(option: str, text: str) -> date:
    try:
        (day,) = parse_dates([text])
    except (ValueError, BadInput):
        day = None
    if not day:
        raise BadInput(f"{option}: {text!r} is not a date beyond doubt; write one like 2026-06-20")
    return day


def _check_planting(planted: date, weather: Weather, zone: ZoneInfo) -> None:
    local = LocalDays.of_weather(zone, weather)
    first, last = local.date_of(weather.hours[0]), local.date_of(weather.hours[-1])
    if not first - _EARLIEST_PLANTING <= planted <= last:
        raise BadInput(f"--planted: the weather runs from {first} to {last}, so it says nothing of {planted}")


def _row(risk: Risk, day: DayRisk) -> dict[str, Any]:
    return {
        "date": day.date.isoformat(),
        "level": str(day.level),
        "value": int(day.value) if day.value is not None and day.value.is_integer() else day.value,
        "disease": risk.disease,
        "model": risk.model,
        "reason": describe(day.reason),
        "rank": None if day.rank is None else round(day.rank, 3),
        "interpolated": day.interpolated,
        "caveat": risk.caveat,
    }


def _print_table(model: Model, risk: Risk) -> None:
    width = max(len(model.unit), 9)
    lines = [model.heading, model.rule, "", f"{'date':<12}{'level':<9}{model.unit:>{width}}   rank  reason"]
    for day in risk.days:
        value = "" if day.value is None else f"{day.value:.4g}"
        rank = "" if day.rank is None else f"{day.rank:.0%}"
        note = " (a short gap was bridged)" if day.interpolated else ""
        lines.append(f"{day.date}  {day.level!s:<9}{value:>{width}}  {rank:>5}  {describe(day.reason)}{note}")
    if risk.spray_due:
        lines.append(f"\nNext spray due: {risk.spray_due}")
    print(*lines, "", sep="\n")
