"""What every kind of classifier is given, and what it gives back."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from torch import Tensor, nn


class Lesson(NamedTuple):
    steps: Tensor  # [case, step, figure]: departures from the season's weather, in standard deviations
    outbreak: Tensor


class Trial(NamedTuple):
    """One classifier to fit."""

    rows: Tensor  # whether it may learn from each case
    columns: Tensor  # whether it may see each figure
    caution: float  # from 1: how strongly it is held back from fitting noise


# Each of its modules turns `steps` into a score `[case]`, which is higher for outbreaks.
Learner = Callable[[Lesson, Sequence[Trial]], list[nn.Module]]


def balance(outbreak: Tensor, rows: Tensor) -> Tensor:
    """Weights for these rows under which each answer counts for a half."""
    yes, no = rows & outbreak, rows & ~outbreak
    return (yes / yes.sum() + no / no.sum()) / 2
