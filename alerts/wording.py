"""News into words: which field, what, when, and what to do, in as much detail as one SMS has room for."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from datetime import datetime, timedelta
from itertools import groupby

from alerts import sms
from alerts.languages import catalogue, fill, find_language, locale_of
from alerts.settings import Setup
from farm.findings import Record
from farm.news import Alarm, Kind, News
from farm.settings import plain_word
from farm.text import one_line

LONGEST_NAME = 32
MOST_ALIKE = 3  # of the admin's notices, that are each spelt out
IMPORTANCE = {kind: place for place, kind in enumerate(Kind)}
# Kinds that can share a sentence when room is short.
PLAIN_WARNINGS = (Kind.STANDS_OUT, Kind.WORSE, Kind.WARNING, Kind.REMINDER, Kind.USUAL)

EVENING = 16  # the hour from which a time is called a night
WEEKDAYS = timedelta(days=6)  # within which a weekday is unambiguous

KeyOf = Callable[[News], str]


class Words:
    """One language, at one moment."""

    def __init__(self, setup: Setup, language: str, now: datetime) -> None:
        self.setup, self.now = setup, now
        self.language = find_language(language, setup.alerts.locales)
        self.texts = catalogue(self.language, setup.alerts.locales, setup.alerts.texts)

    def say(self, key: str, /, **values: object) -> str:
        return fill(self.texts[key], values)

    def fits(self, text: str) -> bool:
        plain = sms.cheapest(text)
        return sms.segments(plain) <= (1 if self.language.startswith("en") and sms.is_gsm(plain) else 2)

    def fit(self, news: Iterable[News]) -> tuple[str, list[News]]:
        """A text, and the news that it holds. The least important kinds are left out until it fits."""
        held = sorted(news, key=lambda item: IMPORTANCE[item.kind])
        while len(held) > 2 and held[-1].rides and not self.fits(self._dated(held, self._actions(held)[-1])):
            held.pop()  # a crowd of reminders must not cost the news its days
        while not self.fits(text := self.text(held)) and len(held) > 1:
            held = [item for item in held if _topic(item) != _topic(held[-1])] or held[:-1]
        return text, held

    def text(self, news: Sequence[News]) -> str:
        """The fullest wording that fits, or else the shortest."""
        for text in self._wordings(news):
            if self.fits(text):
                break
        return text

    def in_full(self, item: News) -> str:
        return next(self._wordings([item]))

    def noted(self, record: Record) -> str:
        what = self.disease(record.disease or "")
        return self.say(f"noted.{record.kind}", place=self.place([record.field]), what=what)

    def place(self, fields: Iterable[str], most: int | None = None) -> str:
        """`North rice`, `North, South` or `North, South +3`."""
        fields = list(dict.fromkeys(fields))
        names = [capital(clean(field)) for field in fields]
        if len(fields) == 1 and (field := self.setup.fields.get(fields[0])):
            crop = self._named("crop", field.crop)
            return (
                names[0] if crop.lower() in names[0].lower() else self.say("place", field=names[0], crop=crop)
            )
        return self._list(names, most)

    def what(self, news: Iterable[News], most: int | None = None) -> str:
        names = (
            self._named("rule", item.name) if item.name != item.subject else self.disease(item.subject)
            for item in news
        )
        return self._list(list(dict.fromkeys(names)), most)

    def disease(self, name: str) -> str:
        return self._named("disease", self._local_name(name))

    def day(self, time: datetime, pattern: str = "") -> str:
        """A weekday where that is unambiguous, else a date."""
        from babel.dates import format_datetime, format_skeleton

        zone, locale = self.setup.farm.timezone, locale_of(self.language)
        if abs(time - self.now) < WEEKDAYS:
            day = format_datetime(time, "EEE", zone, locale)
        else:
            day = format_skeleton("MMMd", time, zone, locale=locale)
        return f"{day.rstrip('.')} {time.astimezone(zone):{pattern}}" if pattern else day.rstrip(".")

    def _wordings(self, news: Sequence[News]) -> Iterator[str]:
        """From the fullest to the shortest."""
        news = sorted(news, key=lambda item: IMPORTANCE[item.kind])
        if news[0].kind is Kind.ADMIN:
            yield self.say("admin", farm=clean(self.setup.farm.name), text=" ".join(_notices(news)))
            return
        actions = self._actions(news)
        for action in actions:
            yield self._dated(news, action)
        yield self._dated([replace(item, ahead=None) if item.since else item for item in news], actions[-1])
        yield self._join(self._group(news, _brief_key), _brief_key, actions[-1])
        # Now it is no longer said which field has which disease, and then not every name is given.
        rough = [list(items) for _, items in groupby(news, _brief_key)]
        for fields, subjects in [*((count, None) for count in range(30, 0, -1)), (1, 3), (1, 2), (1, 1)]:
            yield self._join(rough, _brief_key, actions[-1], fields, subjects)

    def _dated(self, news: Sequence[News], action: str) -> str:
        return self._join(self._group(news, self._key), self._key, action)

    def _group(self, news: Sequence[News], key_of: KeyOf) -> list[list[News]]:
        """Share a sentence only where it is true of each field and each disease in it."""
        by_field: dict[tuple[str, str], list[News]] = {}
        for item in news:
            by_field.setdefault((item.field, key_of(item)), []).append(item)
        groups: dict[tuple[str, ...], list[News]] = {}
        for (_, key), items in by_field.items():
            groups.setdefault((key, *sorted(item.subject for item in items)), []).extend(items)
        return list(groups.values())

    def _key(self, item: News) -> str:
        if item.kind is Kind.BLIND and item.detail:
            return f"blind.{item.detail}"
        if item.kind not in (Kind.WARNING, Kind.REMINDER):
            return item.kind.value
        if not item.since:
            return "warning.ahead"
        if item.ahead and item.ahead > self.now - timedelta(hours=18):
            return "warning.more"
        return "warning.past" if item.ended else "warning"

    def _join(
        self,
        groups: Sequence[Sequence[News]],
        key_of: KeyOf,
        action: str,
        most_fields: int | None = None,
        most_subjects: int | None = None,
    ) -> str:
        sentences, last_place = [], None
        for group in groups:
            first, place = group[0], self.place((item.field for item in group), most_fields)
            template = self.texts[key_of(first)]
            values = {"place": place, "what": self.what(group, most_subjects), "value": first.detail}
            # Once a night has begun, "likely Sun night" would be read as next week's.
            ahead = first.ahead if first.kind is Kind.RULE_AHEAD else max(first.ahead or self.now, self.now)
            for name, time in (("since", first.since), ("ahead", ahead)):
                values[name] = self._when(first, time or first.time) if name in template else ""
            if place == last_place and (rest := re.sub(r"^\{place\} ?[:：] ?", "", template)) != template:
                sentences.append(capital(fill(rest, values)))
            else:
                sentences.append(fill(template, values))
            last_place = place
        return " ".join([*sentences, action]).strip()

    def _when(self, item: News, time: datetime) -> str:
        if item.kind in (Kind.RULE, Kind.RULE_AHEAD):
            return self.day(time, "%H:%M")
        overnight = time.astimezone(self.setup.farm.timezone).hour >= EVENING
        if overnight and abs(time - self.now) < WEEKDAYS and item.kind in (*PLAIN_WARNINGS, Kind.WATCH):
            return self.say("night", day=self.day(time))
        return self.day(time)

    def _actions(self, news: Sequence[News]) -> list[str]:
        """What to do about the most important item: in particular, and then in general."""
        first = news[0]
        name = plain_word(self._local_name(first.name))
        if first.kind in (Kind.RULE, Kind.RULE_AHEAD):
            # A frost or a gale does not wait for daylight.
            return [*filter(None, [self.texts.get(f"action.{name}")]), self.say("action.rule")]
        if first.level == Alarm.FOUND:
            particular, general = self.texts.get(f"advice.{name}"), "action.found"
        elif first.kind is Kind.USUAL:
            particular, general = None, "action.usual"
        elif first.level == Alarm.WARNING:
            signs = self.texts.get(f"signs.{name}") if len({item.subject for item in news}) == 1 else None
            particular, general = signs, "action.warning"
        else:
            return [""]
        return [self._timely(action) for action in (particular, self.say(general)) if action]

    def _timely(self, action: str) -> str:
        """Nobody can look at leaves in the dark."""
        if not self.setup.farm.is_evening(self.now):
            return action
        today, tomorrow = self.texts["today"], self.texts["tomorrow"]
        for old, new in ((today, tomorrow), (capital(today), capital(tomorrow))):
            action = re.sub(rf"(?<![A-Za-z]){re.escape(old)}(?![a-z])", new.replace("\\", r"\\"), action)
        return action

    def _local_name(self, disease: str) -> str:
        """Photo sets label both green mottle and green mite as CGM. In Africa it is the mite."""
        farm = self.setup.farm
        in_africa = -35 <= farm.latitude <= 37 and -26 <= farm.longitude <= 64
        return "green_mite" if disease == "green_mottle" and in_africa else disease

    def _named(self, family: str, name: str) -> str:
        return self.texts.get(f"{family}.{plain_word(name)}") or clean(name.replace("_", " "))

    def _list(self, names: Sequence[str], most: int | None) -> str:
        left_out = len(names) - len(names[:most])
        return self.texts["comma"].join(names[:most]) + (f" +{left_out}" if left_out else "")


def clean(name: str, longest: int = LONGEST_NAME) -> str:
    """On one line, without control characters, and short enough to leave room for the news."""
    return one_line(name)[:longest]


def _topic(item: News) -> str:
    """What is left out together when room is short: a kind of news, or of the admin's notices."""
    if item.kind is not Kind.ADMIN:
        return item.kind
    family = item.subject.partition(":")[0]
    # "sms to" one person fails like "sms to" another, but not like "timekeeping".
    return " ".join(item.subject.split()[:2]) if family in ("failing", "operator") else family


def _notices(news: Sequence[News]) -> Iterator[str]:
    """A dead bridge silences every sensor, and one sentence can stand for them all."""
    topics: dict[str, list[str]] = {}
    for item in news:
        topics.setdefault(_topic(item), []).append(item.detail)
    for alike in topics.values():
        yield from alike if len(alike) <= MOST_ALIKE else [f"{alike[0]} +{len(alike) - 1} like it."]


def _brief_key(item: News) -> str:
    return "brief.warning" if item.kind in PLAIN_WARNINGS else f"brief.{item.kind.value}"


def capital(text: str) -> str:
    return text[:1].upper() + text[1:]
