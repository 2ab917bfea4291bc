"""`cropsentry explain`."""

from collections.abc import Iterable, Iterator
from datetime import datetime, time
from typing import Annotated

import numpy as np
import typer

from alerts.rules import show
from alerts.standing import in_season
from alerts.wording import clean
from farm.clock import hour_of, system_clock
from farm.errors import BadInput
from farm.news import Decision
from farm.quantities import Quantity
from gateway.arguments import disease_named, field_named, local_time
from gateway.config import Config, load_config
from gateway.options import ConfigOption
from store.database import Database, open_store
from store.decisions import decision_behind, decisions_at
from store.outbox import find_message
from store.weather import field_weather

READING_HOURS = 48


def main(
    what: Annotated[
        str | None,
        typer.Argument(metavar="[FIELD|NUMBER]", help="A field, or a message's number in `status`."),
    ] = None,
    disease: Annotated[str | None, typer.Argument(help="Only this one.")] = None,
    at: Annotated[str | None, typer.Option(metavar="TIME", help="As things stood then.")] = None,
    config_path: ConfigOption = None,
) -> None:
    """Show the readings, model, probability, photos and rule behind a message, or behind a silence."""
    config = load_config(config_path)
    db = open_store(config.state_dir)
    if what and what not in config.fields and what.isdecimal():
        lines = _message(db, config, int(what[:18]))
    else:
        fields = [field_named(config, what)] if what else list(config.fields)
        subject = disease and disease_named(config, disease, fields)
        when = local_time(config, at, time.max) if at else system_clock()
        lines = (line for field in fields for line in _silence(db, config, field, subject, when))
    print("\n".join(lines) or "The config has no field.")


def _message(db: Database, config: Config, number: int) -> Iterator[str]:
    if not (message := find_message(db, number)):
        raise BadInput(f"there is no message {number}; `cropsentry status` lists the latest")
    when = config.farm.show_time(message.created)
    yield f"Message {number}, {when}, {message.channel} to {message.recipient}:"
    yield f"  {message.text}"
    yield f"  {'; '.join(filter(None, (message.state, message.route, message.reason)))}"
    for field in dict.fromkeys(news.field for news in message.news):
        yield f"\n{clean(field) or 'The gateway'}"
        yield from _readings(db, config, field, message.created)
        for news in message.news:
            if news.field == field and (decision := decision_behind(db, news, news.time)):
                yield from _decisions(config, [decision])


def _silence(db: Database, config: Config, field: str, subject: str | None, when: datetime) -> Iterator[str]:
    yield f"{clean(field)}, at {config.farm.show_time(when)}"
    if not in_season(config, field, when):
        yield "  It is out of season, so nothing is assessed or told.\n"
        return
    yield from _readings(db, config, field, when)
    decisions = [each for each in decisions_at(db, field, when) if subject in (None, each.subject)]
    yield from _decisions(config, decisions) if decisions else ["  The daemon had decided nothing by then."]
    yield ""


def _readings(db: Database, config: Config, field: str, when: datetime) -> Iterator[str]:
    if field not in config.fields or not (sensors := config.fields[field].sensors):
        return
    hour = hour_of(when)
    weather = field_weather(db, sensors, range(hour - READING_HOURS + 1, hour + 1))
    yield f"  Readings in the {READING_HOURS} hours before, from {', '.join(map(clean, sensors))}:"
    heard = {quantity: values[~np.isnan(values)] for quantity, values in weather.series.items()}
    for quantity, values in heard.items():
        if len(values):
            span = f"{show(quantity, values.min())} to {show(quantity, values.max())}"
            figure = show(quantity, values.sum()) if quantity is Quantity.RAIN else span
            yield f"    {quantity.replace('_', ' ')}: {figure}, in {len(values)} hours"
    if not any(map(len, heard.values())):
        yield "    none"


def _decisions(config: Config, decisions: Iterable[Decision]) -> Iterator[str]:
    for decision in decisions:
        when = config.farm.show_time(decision.time)
        if decision.recipient:
            yield f"    for {clean(decision.recipient)}, {when}: {decision.reason}"
        else:
            yield f"  {clean(decision.subject)}: {decision.level}, {when}: {decision.reason}"
            yield from (f"    {clean(line, 200)}" for line in decision.evidence)
