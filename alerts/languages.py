"""The gettext catalogues. A text's id is a key such as `advice.brown_spot`, and `en.po` is the source."""

import re
from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

from farm.settings import suggest

if TYPE_CHECKING:
    from babel import Locale

SHIPPED = Path(__file__).with_name("locales")
PLACEHOLDER = re.compile(r"\{(\w+)\}")
# Keys of these families may be added, for the admin's own crops, diseases and rules.
OPEN_FAMILIES = ("crop.", "disease.", "signs.", "advice.", "rule.", "action.")


def languages(folder: Path | None) -> list[str]:
    return sorted({file.stem for each in (SHIPPED, folder) if each for file in each.glob("*.po")})


def find_language(name: str, folder: Path | None) -> str:
    """`hi-latn` means `hi_Latn`, and `pt-BR` means `pt` unless it has a catalogue of its own."""
    known = {code.lower().replace("-", "_"): code for code in languages(folder)}
    plain = name.strip().lower().replace("-", "_")
    if code := known.get(plain) or known.get(plain.partition("_")[0]):
        return code
    raise ValueError(f"there is no catalogue for {name!r}; use one of {', '.join(known.values())}")


def catalogue(code: str, folder: Path | None, overrides: Mapping[str, Mapping[str, str]]) -> dict[str, str]:
    """A language's texts. The admin's come before those shipped, and English fills any gap."""
    texts: dict[str, str] = {}
    for language in dict.fromkeys(("en", code.partition("_")[0], code)):
        for each in filter(None, (SHIPPED, folder)):
            if (file := each / f"{language}.po").exists():
                texts |= _read(file, file.stat().st_mtime_ns)
        for name, own in overrides.items():
            if find_language(name, folder) == language:
                texts |= own
    return texts


def check_catalogues(folder: Path | None, overrides: Mapping[str, Mapping[str, str]]) -> None:
    """Raise ValueError for a text of the admin's that has an unknown key or placeholder."""
    if folder and not folder.is_dir():
        raise ValueError(f"locales: there is no folder {folder}")
    own = {f"texts.{find_language(name, folder)}": texts for name, texts in overrides.items()}
    own |= {str(file): _read(file, file.stat().st_mtime_ns) for file in folder.glob("*.po")} if folder else {}
    for source, texts in own.items():
        english = catalogue("en", None, {})
        for key, text in texts.items():
            if key not in english and not key.startswith(OPEN_FAMILIES):
                raise ValueError(f"{source}: unknown text {key!r}; `cropsentry preview --keys` lists them")
            allowed = PLACEHOLDER.findall(english.get(key, ""))
            for name in set(PLACEHOLDER.findall(text)) - set(allowed):
                hint = suggest(name, allowed) if allowed else "remove it"
                raise ValueError(f"{source}: {key!r} has no placeholder {{{name}}}; {hint}")


@cache
def locale_of(language: str) -> "Locale":
    from babel import Locale, localedata

    return Locale.parse(language if localedata.exists(language) else "en")


def fill(template: str, values: Mapping[str, object]) -> str:
    """One pass, so that a value that looks like a placeholder stays text."""
    return PLACEHOLDER.sub(lambda match: str(values.get(match[1], match[0])), template)


@cache
def _read(file: Path, _changed: int) -> dict[str, str]:
    from babel.messages.pofile import PoFileError, read_po

    try:
        entries = read_po(file.read_text("utf-8-sig").splitlines(), abort_invalid=True)
    except (OSError, ValueError, PoFileError) as error:
        raise ValueError(f"{file} is not a gettext catalogue in UTF-8: {error}") from error
    return {str(entry.id): str(entry.string) for entry in entries if entry.id and entry.string}
