"""The kinds of number that a threshold can be, each with the range that makes sense for it."""

from collections.abc import Callable
from typing import Annotated

from pydantic import Field

from farm.quantities import SCALES, Quantity
from forecaster.diseases.model import Threshold


def number(lowest: float, highest: float) -> Callable[[float | None, str], Threshold]:
    kind = Annotated[float, Field(ge=lowest, le=highest)]
    return lambda default, meaning: Threshold(default, meaning, kind)


_AIR = SCALES[Quantity.AIR_TEMPERATURE]

celsius = number(_AIR.lowest, _AIR.highest)
percent = number(1, 100)  # from 1, so that 0.9 is not taken for 90 %
fraction = number(0.001, 1)
hours_of_day = number(1, 24)
hours_of_run = number(1, 120)  # within the memory of every model that has one
amount = number(0.1, 10_000)
