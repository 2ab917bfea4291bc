"""Each module has a table of limits, and the means to try them."""

from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from farm.errors import BadInput


def note_size(file, size):
    """For an input that is made as it is taken in."""
    file.write_text(str(size))


def size_in(file):
    return int(file.read_text())


def expect(count, wanted):
    """For a limit past which things are dropped."""
    if count < wanted:
        raise BadInput(f"{count:,} of {wanted:,} were kept")


class Limit(NamedTuple):
    size: int
    take: Callable[[Path], object]  # raises BadInput if the input is turned away
    make: Callable[[Path, int], object] = note_size
    step: int = 1  # that leads past it
    most_mb: int = 1500  # as on a small gateway
    most_cpu_s: int = 120
