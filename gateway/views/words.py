"""The pages' words, dates and numbers in one language. Names of diseases and advice are the alerts' own."""

from datetime import date, datetime, timedelta
from functools import cached_property, lru_cache
from typing import TYPE_CHECKING

from alerts.languages import catalogue, fill, locale_of
from alerts.wording import Words, capital
from farm.news import Alarm
from farm.reasons import describe
from farm.risks import Reason
from farm.settings import plain_word
from gateway.config import Config
from gateway.views.sentences import LOCALES, recognise

if TYPE_CHECKING:
    from babel import Locale


def farm_language(config: Config) -> str:
    return config.farm.language or next((person.language for person in config.recipients.values()), "en")


class PageWords(Words):
    def __init__(self, config: Config, language: str, now: datetime) -> None:
        super().__init__(config, language, now)
        self.texts = catalogue(self.language, LOCALES, {}) | self.texts
        self.zone = config.farm.timezone
        self.today = now.astimezone(self.zone).date()

    @cached_property
    def locale(self) -> "Locale":
        return locale_of(self.language)

    def name(self, family: str, name: str) -> str:
        return capital(self.disease(name) if family == "disease" else self._named(family, name))

    def sentence(self, text: str) -> str:
        return capital(text).rstrip(".") + self.say("stop")

    def subject(self, subject: str) -> str:
        """A disease, or a rule such as `rule:frost`."""
        family, _, name = subject.rpartition(":")
        return self.name("rule" if family else "disease", name)

    def action(self, disease: str, level: Alarm) -> str | None:
        if level < Alarm.WARNING:
            return self.say("action.watch") if level == Alarm.WATCH else None
        family, general = ("advice", "action.found") if level == Alarm.FOUND else ("signs", "action.warning")
        return self.about(family, disease) or self.say(general)

    def about(self, family: str, name: str | None) -> str | None:
        return self.texts.get(f"{family}.{plain_word(self._local_name(name or ''))}")

    def reason(self, reason: Reason) -> str:
        """A disease model's reason. Its English is in `farm.reasons`."""
        if not (template := self.texts.get(f"reason.{reason.key}")):
            return describe(reason)
        values = {
            key: (self.about("quantity", value) or value) if isinstance(value, str) else self.number(value)
            for key, value in reason.numbers.items()
        }
        return fill(template, values)

    def translate(self, english: str) -> str:
        """A sentence that was stored in English. What is not recognised stays as it is."""
        if self.language == "en" or not (known := recognise(english)):
            return english
        if isinstance(known, Reason):
            return self.reason(known)
        key, parts = known
        return self.say(key, **{blank: self._translate_part(blank, part) for blank, part in parts})

    def _translate_part(self, blank: str, part: str) -> str:
        """A name is the user's, whatever it looks like."""
        return part if blank == "name" else self.about(blank, part) or self.translate(part)

    def number(self, value: float, pattern: str = "#,##0.###") -> str:
        from babel.numbers import format_decimal

        return format_decimal(value, pattern, self.locale)

    def percent(self, share: float) -> str:
        from babel.numbers import format_percent

        return format_percent(round(share, 2), locale=self.locale)

    def show(self, day: date, skeleton: str = "MMMEd") -> str:
        if skeleton == "MMMEd" and abs(day - self.today) > timedelta(days=180):
            skeleton = "yMMMd"
        return _format_day(day, skeleton, self.language)

    def days(self, first: date, last: date | None) -> str:
        if last is None or last == first:
            return self.show(first)
        return " – ".join(self.show(day, "MMMd").replace(" ", "\N{NO-BREAK SPACE}") for day in (first, last))

    def show_day(self, time: datetime) -> str:
        return self.show(time.astimezone(self.zone).date())

    def moment(self, time: datetime) -> str:
        return f"{self.show_day(time)}, {time.astimezone(self.zone):%H:%M}"

    def ago(self, time: datetime) -> str:
        from babel.dates import format_timedelta

        if abs(time - self.now) < timedelta(minutes=2):
            return self.say("just_now")
        return format_timedelta(time - self.now, threshold=1.5, add_direction=True, locale=self.locale)


@lru_cache(1000)
def _format_day(day: date, skeleton: str, language: str) -> str:
    from babel.dates import format_date, format_skeleton

    if len(set(skeleton)) == 1:  # a lone part needs no arranging
        return format_date(day, skeleton, locale_of(language))
    return format_skeleton(skeleton, day, locale=locale_of(language))
