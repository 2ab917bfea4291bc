"""Columns that name a row's sensor and, in a file with a row for each reading, its quantity."""

import re
from collections.abc import Collection

import numpy as np
from numpy.typing import NDArray

from farm.errors import BadInput
from farm.numbers import split_number
from farm.text import plain_text
from sensors.loggers.cells import Block
from sensors.loggers.headers import file_unit, find_quantity, own_quantity
from sensors.loggers.sheet import Sheet
from sensors.words import Word, find_words

MAX_SERIES = 5000

_VALUE = r"value|state|reading|wert|messwert|valor|valeur|valore|waarde|mean"
_NAME = r"entity id|statistic id|field|quantity|variable|parameter|parametro?e?|metric|measurement|type|name"
_UNIT = r"units?|unit of measurement|einheit|unidade?|unite"
_SOURCE = r"(sensor|stations?|site|device|node|logger|location)( ?(id|name))?|stn|num poste|지점|estaca?i?on?"
_ANY_FIELD = re.compile(rf"(mean_|last_)?({_VALUE}|val|mean|last|payload|data)", re.IGNORECASE)
_INFLUX_OWN = re.compile(r"_.*|result|table|")  # its other columns are tags


class Labels:
    """Sorts rows into groups with the same labels. A file without labels has one group."""

    def __init__(self, sheet: Sheet, timing: Collection[int]) -> None:
        self._sheet = sheet
        others = {position: name for position, name in enumerate(sheet.names) if position not in timing}
        values, names, units, sources = (
            [position for position, name in others.items() if re.fullmatch(pattern, plain_text(name))]
            for pattern in (_VALUE, _NAME, _UNIT, _SOURCE)
        )
        sources = [position for position in sources if self._can_label(position, timing)][:1]
        if "_time" in sheet.names:
            tags = [position for position, name in others.items() if not _INFLUX_OWN.fullmatch(name)]
            sources = [
                tag for tag in tags if tag not in names + units and (values or not self._has_numbers(tag))
            ]
        names = names or (sources if values else [])
        wide = "entity_id" not in sheet.names and any(map(find_quantity, sheet.headers))
        self.long = bool(values and names) and not wide
        self._names, self._units = (names, units[:1]) if self.long else ([], [])
        self._sources = [position for position in sources if position not in self._names]
        self.positions = [*self._sources, *self._names, *self._units]
        # Text is slow to parse, so a column of it is passed over.
        self.value_positions = (
            values[:1]
            if self.long
            else [
                position
                for position in others
                if position not in self._sources
                and (self._has_numbers(position) or len(self._examples(position)) < 5)
            ]
        )
        self._groups: dict[tuple[str, ...], int] = {}
        self._labels: list[dict[int, str]] = []

    def group(self, block: Block, rows: NDArray[np.bool_]) -> NDArray[np.int16]:
        """The group of each of these rows."""
        columns = [block.distinct(position) for position in self.positions]
        kinds, firsts = np.zeros(rows.sum(), np.int64), np.zeros(1, np.int64)
        for texts, codes in columns:
            if len(texts) > 1:
                combined = kinds * len(texts) + codes[rows]
                _, firsts, kinds = np.unique(combined, return_index=True, return_inverse=True)
        examples = np.flatnonzero(rows)[firsts]
        groups = [self._number(tuple(texts[codes[row]] for texts, codes in columns)) for row in examples]
        return np.array(groups, np.int16)[kinds]

    def describe(self, group: int, position: int) -> tuple[str, str, str]:
        """The source, name and header of a group's values in a column."""
        names, sources, units = (
            [self._labels[group][other] for other in role]
            for role in (self._names, self._sources, self._units)
        )
        source = "/".join(filter(None, sources)).removeprefix("'")  # as `export` guards it
        if not self.long:
            return source, self._sheet.names[position], self._sheet.headers[position]
        name = self._name(group, names + sources)
        rest = [label for label in names + sources if label != name and not own_quantity(name)]
        unsaid = {Word.SOIL, Word.INDOOR} - find_words(name).keys()
        places = [label for label in rest if unsaid & find_words(label).keys()]
        if quantity := find_quantity(" ".join([*places, name])):
            units += [label for label in rest if file_unit(quantity, label)]
        name = " ".join([*places, name])
        return source, name, name + "".join(f" ({unit})" for unit in units if unit)

    def _name(self, group: int, labels: list[str]) -> str:
        """InfluxDB's field may be just `value`, with the quantity in the measurement or a tag."""
        names = self._sheet.names
        field = self._labels[group].get(names.index("_field"), "") if "_field" in names else ""
        if field and not _ANY_FIELD.fullmatch(field):  # a tag such as `T1` does not make `co2` a temperature
            others = [label for label in labels[: len(self._names)] if label != field]
            labels = [field, " ".join([*others, field])]
        return next((label for label in labels if find_quantity(label)), labels[0])

    def _examples(self, position: int) -> set[str]:
        return {row[position] for row in self._sheet.examples}

    def _has_numbers(self, position: int) -> bool:
        return any(split_number(cell)[0] for cell in self._examples(position))

    def _can_label(self, position: int, timing: Collection[int]) -> bool:
        """A column of many numbers, each with a time of its own, is what a sensor read and not its name."""
        count = len(self._examples(position))
        times = {tuple(row[each] for each in timing) for row in self._sheet.examples}
        return count < 100 or count > len(times) or not self._has_numbers(position)

    def _number(self, labels: tuple[str, ...]) -> int:
        # `Temperature` and `temperature` are one quantity, but sensors and units are spelled as they are.
        key = tuple(
            plain_text(label) or label if position in self._names else label
            for position, label in zip(self.positions, labels, strict=True)
        )
        if key not in self._groups:
            if len(self._groups) == MAX_SERIES:
                raise BadInput(f"it holds over {MAX_SERIES:,} series; export only those that are needed")
            self._groups[key] = len(self._labels)
            self._labels.append(dict(zip(self.positions, labels, strict=True)))
        return self._groups[key]
