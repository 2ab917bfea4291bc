"""Tables that are lined up with spaces, as Davis WeatherLink writes them."""

import re
from collections.abc import Iterator
from itertools import islice

from farm.tables import Opener

_CELL = re.compile(r"\d+:\d\d(?::\d\d)? ?[ap]m?\b|\S+", re.IGNORECASE)
_DATA = re.compile(r"\s*\d+[-/.\d]\d.*\s[-\d]")


def aligned_rows(open_text: Opener) -> Iterator[list[str]]:
    with open_text() as file:
        model = next((line for line in islice(file, 200) if _DATA.match(line)), "")
    spans = [cell.span() for cell in _CELL.finditer(model)]
    with open_text() as file:
        for line in file:
            cells = _CELL.findall(line)
            # The upper row of a header leaves the first column blank, and may have as many words by chance.
            if not spans or _DATA.match(line) or (len(cells) == len(spans) and line[: spans[0][1]].strip()):
                yield cells
            elif len(cells) == len(spans) - 1 and "  " not in model.strip():
                yield [cells[0], "time", *cells[1:]]  # a stamp has a space in it, and its header has none
            else:
                yield _by_position(line, spans) if line.strip("-= \r\n") else []


def _by_position(line: str, spans: list[tuple[int, int]]) -> list[str]:
    """Put each word of a header over the column that it overlaps most, or else over the next one."""
    cells = [""] * len(spans)
    if line.rstrip().endswith(("Arc.", "Int.")):  # Davis's last column, in case the indent has been lost
        line = line.strip().rjust(spans[-1][1] + 1)
    for word in _CELL.finditer(line):
        overlaps = [min(end, word.end()) - max(start, word.start()) for start, end in spans]
        following = min(sum(end <= word.start() for _, end in spans), len(spans) - 1)
        column = overlaps.index(max(overlaps)) if max(overlaps) > 0 else following
        cells[column] = f"{cells[column]} {word[0]}".strip()
    return cells
