"""`cropsentry replay`."""

from collections import Counter
from collections.abc import Iterator, Sequence
from datetime import date, timedelta
from pathlib import Path
from typing import Annotated, Any, NamedTuple

import typer

from alerts import sms
from farm.clock import format_time, system_clock
from farm.errors import BadInput
from farm.news import Message
from farm.settings import parse_duration
from gateway.arguments import disease_named, field_named, local_date
from gateway.config import DEFAULT_PATH, Config, load_config
from gateway.options import ConfigOption, JsonOption, print_json
from gateway.replay import Past, days_of_warning, from_store, from_weather, replay
from sensors.loggers.weather import read_weather
from store.database import open_store


class Outbreak(NamedTuple):
    day: date
    disease: str | None = None
    field: str | None = None


def main(
    weather: Annotated[
        Path | None, typer.Argument(help="Every field's weather. Without it, the store's.")
    ] = None,
    since: Annotated[str | None, typer.Option(metavar="DATE", help="The first day.")] = None,
    until: Annotated[str | None, typer.Option(metavar="DATE", help="The last day.")] = None,
    field: Annotated[
        list[str] | None, typer.Option(metavar="NAME", help="Only this field. May be repeated.")
    ] = None,
    outbreak: Annotated[
        list[str] | None,
        typer.Option(metavar="DATE[,DISEASE[,FIELD]]", help="When disease was first seen. May be repeated."),
    ] = None,
    compare: Annotated[
        Path | None, typer.Option(metavar="FILE", help="A second config, to set beside it.")
    ] = None,
    every: Annotated[str | None, typer.Option(metavar="3h", help="How often fields are assessed.")] = None,
    config_path: ConfigOption = None,
    as_json: JsonOption = False,
) -> None:
    """List the messages that a past season would have brought. Nothing is sent or stored."""
    configs = {str(path): load_config(path) for path in (config_path or DEFAULT_PATH, compare) if path}
    if field:
        configs = {name: _narrowed(each, field) for name, each in configs.items()}
    config = next(iter(configs.values()))
    first, last = (local_date(config, day) if day else None for day in (since, until))
    step = _step(every) if every else None
    outbreaks = [_outbreak(config, text) for text in outbreak or ()]
    past = _past(config, weather)
    runs = {name: replay(each, past, first, last, step) for name, each in configs.items()}
    outbreaks += [
        Outbreak(record.time.astimezone(config.farm.timezone).date(), record.disease, record.field)
        for record in past.records
        if record.kind == "seen"
    ]
    if as_json:
        for name, messages in runs.items():
            for row in _rows(config, messages, outbreaks):
                print_json(row | {"config": name} if compare else row)
        return
    _print_messages(config, runs)
    _print_table({name: _figures(config, messages, outbreaks) for name, messages in runs.items()})


def _narrowed(config: Config, typed: Sequence[str]) -> Config:
    names = [field_named(config, name) for name in typed]
    return config.model_copy(update={"fields": {name: config.fields[name] for name in names}})


def _past(config: Config, weather: Path | None) -> Past:
    if weather:
        return from_weather(read_weather(weather, farm=config.farm))
    return from_store(open_store(config.state_dir), config, system_clock())


def _rows(
    config: Config, messages: Sequence[Message], outbreaks: Sequence[Outbreak]
) -> Iterator[dict[str, Any]]:
    for message in messages:
        for news in message.news:
            yield {
                "time": format_time(message.created),
                "field": news.field,
                "disease": None if news.subject.startswith("field:") else news.name,
                "level": str(news.level),
                "recipient": message.recipient,
                "channel": message.channel,
                "text": message.text,
            }
    for day, disease, field in outbreaks:
        leads = days_of_warning(config, messages, day, field, disease)
        yield {"outbreak": str(day), "field": field, "disease": disease, "days_of_warning": leads}


def _print_messages(config: Config, runs: dict[str, list[Message]]) -> None:
    """What goes by both channels, or under both configs, is shown once."""
    sent: dict[tuple[str, str, str], set[str]] = {}
    for name, messages in runs.items():
        for message in messages:
            time = f"{message.created.astimezone(config.farm.timezone):%Y-%m-%d %H:%M %a}"
            sent.setdefault((time, message.recipient, sms.cheapest(message.text)), set()).add(name)
    for (time, recipient, text), names in sorted(sent.items()):
        only = f" (only {', '.join(names)})" if len(names) < len(runs) else ""
        print(f"{time}  {recipient}{only}: {text}")
    print("" if sent else "No message would have gone out.\n")


def _figures(config: Config, messages: Sequence[Message], outbreaks: Sequence[Outbreak]) -> dict[str, object]:
    texts = [message.text for message in messages if message.channel == "sms"]
    figures: dict[str, object] = {
        "texts": len(texts),
        "SMS segments": sum(map(sms.segments, texts)),
        "e-mails": len(messages) - len(texts),
    }
    told = {(news.name, message.created) for message in messages for news in message.news}
    figures |= {f"times told of {name}": n for name, n in sorted(Counter(name for name, _ in told).items())}
    for day, disease, field in outbreaks:
        leads = days_of_warning(config, messages, day, field, disease)
        label = " ".join(
            filter(None, ("days of warning before", disease, field and f"in {field}", f"on {day}"))
        )
        figures[label] = ", ".join(map(str, leads)) or "none"
    return figures


def _print_table(columns: dict[str, dict[str, object]]) -> None:
    labels = dict.fromkeys(label for figures in columns.values() for label in figures)
    rows = [["", *columns]] if len(columns) > 1 else []
    rows += [[label, *(str(figures.get(label, 0)) for figures in columns.values())] for label in labels]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for row in rows:
        print("  ".join(cell.ljust(width) for cell, width in zip(row, widths, strict=True)).rstrip())


def _outbreak(config: Config, text: str) -> Outbreak:
    day, disease, field, *_ = (*(part.strip() for part in text.split(",", 2)), "", "")
    field = field and field_named(config, field)
    disease = disease and disease_named(config, disease, [field] if field else config.fields)
    return Outbreak(local_date(config, day), disease or None, field or None)


def _step(text: str) -> timedelta:
    try:
        return parse_duration(text)
    except ValueError as error:
        raise BadInput(f"--every: {error}") from error
