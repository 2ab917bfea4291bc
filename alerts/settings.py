"""The `[alerts]`, `[recipients]` and `[rules]` sections."""

from collections.abc import Mapping
from datetime import datetime, time, timedelta
from typing import Annotated, Any, Literal, Protocol, Self

from pydantic import BeforeValidator, Field, ValidationInfo, field_validator, model_validator

from alerts.channels.settings import (
    EmailSettings,
    Mailbox,
    Phone,
    SmsSettings,
    Url,
    WebhookSettings,
    sms_route,
)
from alerts.languages import check_catalogues, find_language
from farm.fields import Field as FarmField
from farm.news import Channel
from farm.quantities import SCALES, Quantity
from farm.settings import ConfigPath, Duration, Section, Word, plain_word, suggest
from farm.site import Farm

Share = Annotated[float, Field(gt=0, le=1)]
TimeOfDay = Annotated[time, BeforeValidator(lambda text: text.zfill(5) if isinstance(text, str) else text)]


class AlertSettings(Section):
    quiet_hours: tuple[TimeOfDay, ...] = (time(21), time(6))
    texts_per_week: int = Field(default=2, ge=1)
    daily_segments: int = Field(default=200, ge=1)
    all_clear: bool = False
    likely: Share = 0.6
    possible: Share = 0.25
    sure_photo: Share = 0.8
    remind_after: Duration = Field(default=timedelta(days=7), ge=timedelta(days=1))
    field_gap: Duration | None = None
    usual_share: Share = 0.6
    stands_out: Share = 0.8
    usual_gap: Duration = Field(default=timedelta(days=10), ge=timedelta(days=1))
    poll_every: Duration = Field(default=timedelta(seconds=30), ge=timedelta(seconds=1))
    heartbeat_url: Url | None = Field(default=None, repr=False)
    heartbeat_every: Duration = Field(default=timedelta(minutes=10), ge=timedelta(seconds=1))
    village: ConfigPath | None = None
    locales: ConfigPath | None = None
    texts: dict[str, dict[str, str]] = Field(default={})
    sms: tuple[SmsSettings, ...] = ()
    email: EmailSettings | None = None
    webhook: WebhookSettings | None = None

    @field_validator("sms", mode="before")
    @classmethod
    def _one_or_several(cls, tables: Any, info: ValidationInfo) -> Any:
        several = tables if isinstance(tables, list | tuple) else [tables]
        return [sms_route(table, info.context) for table in several]

    @model_validator(mode="after")
    def _check(self) -> Self:
        if len(self.quiet_hours) not in (0, 2):
            raise ValueError('quiet_hours takes a start and an end, as in ["21:00", "06:00"], or [] for none')
        check_catalogues(self.locales, self.texts)
        return self

    def routes(self, channel: Channel) -> list[SmsSettings | EmailSettings]:
        chosen = {"sms": self.sms, "email": (self.email,), "webhook": (self.webhook,)}[channel]
        return [each for each in chosen if each]


class Recipient(Section):
    phone: Phone | None = None
    email: Mailbox | None = None
    language: str = "en"
    fields: tuple[str, ...] | None = None
    alerts: bool = True
    watch: bool = False
    digest: Annotated[Literal["daily", "weekly"] | None, Word] = None
    admin: bool | None = None

    def hears_of(self, field: str) -> bool:
        return self.fields is None or field in self.fields


class Rule(Section):
    quantity: Annotated[Quantity, Word]
    below: float | None = None
    above: float | None = None
    lasting: Duration = Field(default=timedelta(), alias="for", le=timedelta(days=14))
    hysteresis: float | None = Field(default=None, ge=0)
    clear_after: Duration = timedelta()
    ahead: Duration = Field(default=timedelta(), le=timedelta(hours=72))
    urgent: bool = False
    fields: tuple[str, ...] | None = None

    @model_validator(mode="after")
    def _check_limit(self) -> Self:
        if (self.below is None) == (self.above is None):
            raise ValueError("give one of `below` and `above`")
        unit, lowest, highest = SCALES[self.quantity]
        if not lowest < self.limit < highest:
            raise ValueError(f"{self.quantity} is in {unit}; give a limit between {lowest} and {highest}")
        return self

    @property
    def limit(self) -> float:
        return self.below if self.below is not None else self.above or 0

    @property
    def margin(self) -> float:
        """How far back from the limit a value must go to end the episode."""
        return _MARGINS.get(self.quantity, 2) if self.hysteresis is None else self.hysteresis


_MARGINS = {Quantity.SOIL_MOISTURE: 0.02, Quantity.RELATIVE_HUMIDITY: 5, Quantity.SOLAR_RADIATION: 50}

# A rule of one of these names starts from these keys, and has a wording of its own.
PRESETS: dict[str, dict[str, Any]] = {
    "frost": {"quantity": "air_temperature", "below": 1, "ahead": "18h", "urgent": True},
    "heat": {"quantity": "air_temperature", "above": 35, "for": "1h", "clear_after": "2d", "ahead": "24h"},
    "dry_soil": {"quantity": "soil_moisture", "below": 0.15, "for": "6h"},
}


def _with_presets(rules: Any) -> Any:
    if not isinstance(rules, dict):
        return rules
    return {
        name: PRESETS.get(plain_word(name), {}) | {plain_word(key): value for key, value in table.items()}
        if isinstance(table, dict)
        else table
        for name, table in rules.items()
    }


Rules = Annotated[dict[str, Rule], BeforeValidator(_with_presets)]


class Setup(Protocol):
    """The parts of the config that alerts read."""

    @property
    def farm(self) -> Farm: ...
    @property
    def fields(self) -> Mapping[str, FarmField]: ...
    @property
    def recipients(self) -> Mapping[str, Recipient]: ...
    @property
    def rules(self) -> Mapping[str, Rule]: ...
    @property
    def alerts(self) -> AlertSettings: ...


def check_alerts(setup: Setup) -> None:
    """Raise ValueError, naming the key, where the sections do not fit together."""
    choosy = {f"recipients.{name}": each.fields for name, each in setup.recipients.items()}
    choosy |= {f"rules.{name}": each.fields for name, each in setup.rules.items()}
    for key, fields in choosy.items():
        for field in fields or ():
            if field not in setup.fields:
                hint = suggest(field, setup.fields) if setup.fields else f"add [fields.{field}]"
                raise ValueError(f"{key}.fields: there is no field {field!r}; {hint}")
    for name, recipient in setup.recipients.items():
        if recipient.digest and not recipient.email:
            raise ValueError(f"recipients.{name}: a digest goes by e-mail; add an `email`")
        if not (recipient.phone or recipient.email or setup.alerts.webhook):
            raise ValueError(f"recipients.{name}: give a `phone`, an `email` or both")
        try:
            find_language(recipient.language, setup.alerts.locales)
        except ValueError as error:
            raise ValueError(f"recipients.{name}.language: {error}") from error


def admins(setup: Setup) -> list[str]:
    """Those marked as admin, or else the first person who hears of every field."""
    people = setup.recipients.items()
    unmarked = [name for name, each in people if each.admin is None and each.fields is None]
    return [name for name, each in people if each.admin] or unmarked[:1]


def is_quiet(setup: Setup, now: datetime) -> bool:
    if not setup.alerts.quiet_hours:
        return False
    start, end = (hour.replace(tzinfo=None) for hour in setup.alerts.quiet_hours)
    local = now.astimezone(setup.farm.timezone).time()
    return start <= local < end if start <= end else not end <= local < start
