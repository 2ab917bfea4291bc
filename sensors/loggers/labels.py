"""Columns that name a row's sensor and, in a file with a row for each reading, its quantity."""

import re
from collections.abc import Collection

import numpy as np
from numpy.typing import NDArray

from farm.errors import BadInput
from farm.numbers import split_number
from farm.tables import plain_text
from sensors.loggers.cells import Block
from sensors.loggers.headers import find_quantity
from sensors.loggers.sheet import Sheet

MAX_SERIES = 5000

_ROLES = {
    "value": r"value|state|reading|wert|messwert|valor|valeur|valore|waarde",
    "name": r"entity id|field|quantity|variable|parameter|parametro?e?|metric|measurement|type|name",
    "unit": r"units?|unit of measurement|einheit|unidade?|unite",
    "source": r"(sensor|stations?|site|device|node|logger)( ?(id|name))?|stn|num poste|지점|estacion|estacao",
}


class Labels:
    """Sorts rows into groups with the same labels. A file without labels has one group."""

    def __init__(self, sheet: Sheet, timing: Collection[int]) -> None:
        self._sheet = sheet
        others = [position for position in range(len(sheet.names)) if position not in timing]
        found = {
            role: [position for position in others if re.fullmatch(names, plain_text(sheet.names[position]))]
            for role, names in _ROLES.items()
        }
        found["source"] = found["source"][:1]
        if "_value" in sheet.names:  # InfluxDB: all the columns that are not its own are tags
            own = re.compile(r"_.*|result|table|")
            found["source"] = [position for position in others if not own.fullmatch(sheet.names[position])]
        if found["value"] and not found["name"] and found["source"]:
            found["name"] = [found["source"].pop()]
        self.long = bool(found["value"] and found["name"])
        self._names = found["name"] if self.long else []
        self._units = found["unit"][:1] if self.long else []
        self._sources = found["source"]
        self.positions = [*self._sources, *self._names, *self._units]
        self.value_positions = (
            found["value"][:1]
            if self.long
            else [
                position
                for position in others
                if position not in self._sources and self._has_numbers(position)
            ]
        )
        self._groups: dict[tuple[str, ...], int] = {}
        self._labels: list[dict[int, str]] = []

    def _has_numbers(self, position: int) -> bool:
        """Or may have, further down. Text is slow to parse, so a column of it is passed over."""
        cells = {row[position] for row in self._sheet.examples}
        return len(cells) < 5 or any(split_number(cell)[0] for cell in cells)

    def group(self, block: Block, rows: NDArray[np.bool_]) -> NDArray[np.int16]:
        """The group of each of these rows."""
        columns = [block.distinct(position) for position in self.positions]
        kinds = np.zeros(rows.sum(), np.int64)
        firsts = np.zeros(1, np.int64)
        for texts, codes in columns:
            _, firsts, kinds = np.unique(
                kinds * len(texts) + codes[rows], return_index=True, return_inverse=True
            )
        examples = np.flatnonzero(rows)[firsts]
        groups = [self._number(tuple(texts[codes[row]] for texts, codes in columns)) for row in examples]
        return np.array(groups, np.int16)[kinds]

    def describe(self, group: int, position: int) -> tuple[str, str, str]:
        """The source, name and header of a group's values in a column."""
        labels = self._labels[group]
        source = "/".join(labels[other] for other in self._sources).removeprefix("'")  # as `export` guards it
        if not self.long:
            return source, self._sheet.names[position], self._sheet.headers[position]
        # InfluxDB's field may be just `value`, with the quantity as its measurement and that, for Home
        # Assistant, may be the unit.
        words = [labels[other] for other in self._names]
        name = next((word for word in words if find_quantity(word)), words[0])
        units = [labels[other] for other in self._units] + [
            word for word in words if len(word) < 5 and word != name
        ]
        return source, name, name + "".join(f" ({unit})" for unit in units if unit)

    def _number(self, labels: tuple[str, ...]) -> int:
        if labels not in self._groups:
            if len(self._groups) == MAX_SERIES:
                raise BadInput(f"it holds over {MAX_SERIES:,} series; export only those that are needed")
            self._groups[labels] = len(self._labels)
            self._labels.append(dict(zip(self.positions, labels, strict=True)))
        return self._groups[labels]
