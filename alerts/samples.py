"""One example of each message that a config can bring."""

from collections.abc import Iterator
from dataclasses import replace
from datetime import timedelta
from typing import get_args

from alerts.rules import show
from alerts.wording import Words, clean
from farm.crops import crop_named
from farm.findings import Deed, Record
from farm.news import Alarm, Kind, News, Priority


def samples(words: Words) -> Iterator[tuple[str, str]]:
    """A label and a text. Each crop is shown by its first field."""
    setup, now = words.setup, words.now
    since, ahead = now - timedelta(days=1), now + timedelta(days=1)
    fields = {field.crop: name for name, field in reversed(list(setup.fields.items()))}
    for crop, name in reversed(fields.items()):
        for disease in crop_named(crop).diseases:
            news = News(name, disease, Kind.WARNING, Alarm.WARNING, Priority.ROUTINE, now, since, ahead=ahead)
            yield f"warning of {disease}", words.text([news])
            yield f"{disease} found", words.text([replace(news, kind=Kind.FOUND, level=Alarm.FOUND)])

    crop, name = next(reversed(fields.items()))
    diseases = crop_named(crop).diseases
    news = News(name, diseases[0], Kind.WARNING, Alarm.WARNING, Priority.ROUTINE, now, since)
    variants = {
        "occurred": news,
        "ended": replace(news, ended=True),
        "spreading": replace(news, kind=Kind.SPREADING, level=Alarm.FOUND, detail="20%"),
        "wrong clock": replace(news, kind=Kind.BLIND, level=Alarm.UNKNOWN, detail="clock"),
        "likely": replace(news, since=None, ahead=ahead),
        **{kind.value: replace(news, kind=kind) for kind in (Kind.WORSE, Kind.STANDS_OUT, Kind.USUAL)},
        **{
            kind.value: replace(news, kind=kind, level=Alarm.NONE, ahead=ahead)
            for kind in (Kind.WATCH, Kind.CLEAR, Kind.RETAKE, Kind.BLIND, Kind.SIGHTED)
        },
    }
    for rule_name, rule in setup.rules.items():
        passed = replace(
            news, subject=f"rule:{rule_name}", ahead=ahead, detail=show(rule.quantity, rule.limit)
        )
        variants[rule_name] = replace(passed, kind=Kind.RULE)
        variants[f"{rule_name} ahead"] = replace(passed, kind=Kind.RULE_AHEAD)
    yield from ((label, words.text([variant])) for label, variant in variants.items())
    yield "several", words.text([replace(news, subject=disease) for disease in diseases[:4]])

    for kind in get_args(Deed):
        yield f"answer to {kind.upper()}", words.noted(Record(name, now, kind, diseases[0]))
    values = {"farm": clean(setup.farm.name), "place": words.place([name]), "example": f"SEEN {clean(name)}"}
    for key in (
        "status.none",
        "status.unknown",
        "status.resting",
        "which_field",
        "which_disease",
        "help",
        "started",
        "test",
    ):
        yield key, words.say(key, **values)
