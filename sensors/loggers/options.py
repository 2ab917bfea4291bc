"""What the admin can say about a file, where it does not say it itself."""

from collections.abc import Sequence
from datetime import tzinfo
from typing import Literal, NamedTuple

from farm.dates import DateOrder
from farm.errors import BadInput
from farm.quantities import Quantity
from farm.settings import plain_word, suggest
from farm.text import plain_text
from farm.units import Unit, unit_names
from sensors.loggers.headers import PER_STEP, file_unit


class Choice(NamedTuple):
    """One `--column NAME=QUANTITY:UNIT`."""

    name: str
    meaning: Quantity | Literal["time", "skip"]
    unit: Unit | None = None

    def matches(self, names: Sequence[str], numbers: Sequence[int]) -> list[int]:
        """Which of these columns it names: by the whole header, by number, or by a part that only one has."""
        wanted = plain_text(self.name)
        plain = [plain_text(name) for name in names]
        whole = [index for index, name in enumerate(plain) if name == wanted]
        numbered = [index for index, number in enumerate(numbers) if str(number) == wanted]
        partial = [index for index, name in enumerate(plain) if f" {wanted} " in f" {name} "]
        found = whole or numbered or partial
        if not found:
            raise BadInput(
                f"--column: there is no column {self.name!r}; {suggest(self.name, filter(None, names))}"
            )
        if len(alike := {(names[index], numbers[index]) for index in found}) > 1:
            listed = ", ".join(
                f"{number} is {name!r}" for name, number in sorted(alike, key=lambda pair: pair[1])
            )
            raise BadInput(
                f"--column: {self.name!r} fits several columns; give its full name or number: {listed}"
            )
        return found


class Options(NamedTuple):
    zone: tzinfo | None = None
    date_order: DateOrder | None = None
    choices: Sequence[Choice] = ()
    # These hint at the units in use. The farm's zone is never taken for the logger's.
    farm_zone: tzinfo | None = None
    latitude: float | None = None


def parse_choice(text: str) -> Choice:
    name, _, meaning = text.rpartition("=")
    word, _, spelling = meaning.partition(":")
    if not name.strip():
        raise BadInput(f"--column {text!r}: write it like field1=air_temperature, or Temp=air_temperature:F")
    if (word := plain_word(word)) in ("time", "skip"):
        return Choice(name, "time" if word == "time" else "skip")
    if word not in tuple(Quantity):
        raise BadInput(
            f"--column: {word!r} is not a quantity; {suggest(word, [*map(str, Quantity), 'time', 'skip'])}"
        )
    quantity = Quantity(word)
    unit = file_unit(quantity, spelling.strip())
    if spelling and not unit:
        raise BadInput(f"--column: {spelling!r} is not a unit of {quantity}; use {offered_units(quantity)}")
    return Choice(name, quantity, unit)


def offered_units(quantity: Quantity) -> str:
    *others, last = [*unit_names(quantity), *(unit.name for unit in PER_STEP.get(quantity, ()))]
    return f"{', '.join(others)} or {last}"
