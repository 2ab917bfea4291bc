"""Pictures of an evaluation."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

from farm.quantities import SCALES
from forecaster.weather.history import FORECAST, LEAD_HOURS, Singles
from forecaster.weather.infection_days import Chances

_FEWEST_DAYS = 20  # for a point of a reliability curve


def plot_errors(by_model: Mapping[str, Singles], path: Path) -> None:
    """Each model's mean absolute error `[quantity, lead]`."""
    figure = Figure(figsize=(11, 3.6), layout="constrained")
    for row, (quantity, axes) in enumerate(zip(FORECAST, figure.subplots(1, len(FORECAST)), strict=True)):
        for name, errors in by_model.items():
            axes.plot(range(1, LEAD_HOURS + 1), errors[row], label=name, linewidth=1.2)
        title = f"{quantity.replace('_', ' ')}, {SCALES[quantity].unit}"
        axes.set(title=title, xlabel="hours ahead", ylim=0, xticks=range(0, LEAD_HOURS + 1, 12))
    figure.axes[0].set_ylabel("mean absolute error")
    figure.axes[0].legend(fontsize="small")
    figure.savefig(path, dpi=90)


def plot_reliability(by_event: Mapping[str, Sequence[Chances]], path: Path) -> None:
    figure = Figure(figsize=(4.8, 4.5), layout="constrained")
    axes = figure.subplots()
    axes.plot([0, 1], [0, 1], color="grey", linestyle=":")
    for event, stations in by_event.items():
        chance = np.concatenate([each.forecast for each in stations])
        happened = np.concatenate([each.happened for each in stations])
        tenths = np.minimum(chance * 10, 9).astype(int)
        groups = [tenths == tenth for tenth in range(10) if (tenths == tenth).sum() >= _FEWEST_DAYS]
        curve = [chance[days].mean() for days in groups], [happened[days].mean() for days in groups]
        axes.plot(*curve, marker="o", label=f"{event} ({len(chance):,} days)")
    axes.set(title="An infection day tomorrow", xlabel="forecast chance", ylabel="share that happened")
    axes.legend(fontsize="small")
    figure.savefig(path, dpi=90)
