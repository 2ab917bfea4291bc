"""Fields, diseases and times, as people type them."""

from collections.abc import Iterable
from datetime import date, datetime, time

from farm.crops import crop_named
from farm.errors import BadInput
from farm.findings import Deed, Record
from farm.settings import plain_word, suggest
from gateway.config import Config


def field_named(config: Config, name: str) -> str:
    fields = {plain_word(field): field for field in config.fields} | {field: field for field in config.fields}
    if found := fields.get(name) or fields.get(plain_word(name)):
        return found
    hint = suggest(name, config.fields) if config.fields else "add a [fields.<name>] section"
    raise BadInput(f"there is no field {name!r}; {hint}")


def diseases_of(config: Config, fields: Iterable[str]) -> list[str]:
    """These fields' diseases, and the admin's own."""
    chosen = [config.fields[field] for field in fields]
    known = [disease for field in chosen for disease in (*crop_named(field.crop).diseases, *field.diseases)]
    return list(dict.fromkeys([*known, *config.diseases]))


def disease_named(config: Config, name: str, fields: Iterable[str]) -> str:
    if plain_word(name) not in (diseases := diseases_of(config, fields)):
        raise BadInput(f"{name!r} is not a disease of this crop; {suggest(plain_word(name), diseases)}")
    return str(plain_word(name))


def new_record(
    config: Config, field: str, kind: Deed, disease: str | None, at: str | None, now: datetime
) -> Record:
    """What a person reports. A date with no time means its noon."""
    if kind == "seen" and not disease:
        raise BadInput("name the disease that was seen")
    if at and local_time(config, at, time()) > now:
        raise BadInput(f"{at} is in the future; record only what has happened")
    when = min(local_time(config, at, time(12)), now) if at else now
    return Record(field, when, kind, disease and disease_named(config, disease, [field]))


def local_time(config: Config, text: str, default: time) -> datetime:
    """A date, or a date and a time. Without a zone it is the farm's."""
    try:
        when = datetime.fromisoformat(text.strip())
        if not 1900 < when.year < 2200:
            raise ValueError
    except ValueError:
        raise BadInput(f'{text!r} is not a date; write one like 2026-07-14 or "2026-07-14 06:30"') from None
    when = when if ":" in text else datetime.combine(when, default)
    return when if when.tzinfo else when.replace(tzinfo=config.farm.timezone)


def local_date(config: Config, text: str) -> date:
    return local_time(config, text, time()).date()
