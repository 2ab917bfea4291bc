"""A chart of each day's figure and level."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from matplotlib.axes import Axes
from matplotlib.dates import AutoDateLocator, ConciseDateFormatter
from matplotlib.figure import Figure
from matplotlib.patches import Patch

from farm.errors import BadInput
from farm.risks import Level, Risk
from forecaster.diseases.model import Model

# Told apart by lightness as well as by hue.
_COLOURS = {Level.UNKNOWN: "#d9d9d9", Level.LOW: "#ffffff", Level.MODERATE: "#fed976", Level.HIGH: "#f16950"}


def save_chart(rated: Sequence[tuple[Model, Risk]], path: Path) -> None:
    """One panel for each model, in the format that the file's name asks for."""
    kind = path.suffix.lower().removeprefix(".")
    if kind not in ("png", "svg", "pdf"):
        raise BadInput(f"{path}: end the chart's name with .png, .svg or .pdf")
    figure = Figure(figsize=(11, 0.8 + 2 * len(rated)), layout="constrained")
    panels = figure.subplots(len(rated), sharex=True, squeeze=False)[:, 0]
    for panel, (model, risk) in zip(panels, rated, strict=True):
        _draw(panel, model, risk)
    locator = AutoDateLocator()  # type: ignore[no-untyped-call]
    panels[-1].xaxis.set(major_locator=locator, major_formatter=ConciseDateFormatter(locator))  # type: ignore[no-untyped-call]
    keys = [Patch(facecolor=colour, edgecolor="gray", label=str(level)) for level, colour in _COLOURS.items()]
    figure.legend(handles=keys, loc="outside lower center", ncols=len(keys), frameon=False)
    try:
        figure.savefig(path, format=kind)
    except OSError as error:
        raise BadInput(f"{path}: cannot write the chart: {error.strerror}") from error


def _draw(panel: Axes, model: Model, risk: Risk) -> None:
    edges = np.datetime64(risk.days[0].date) + np.arange(len(risk.days) + 1)
    values = np.array([day.value for day in risk.days], dtype=float)
    levels = np.array([day.level for day in risk.days])
    for level, colour in _COLOURS.items():
        shaded = (levels == level).astype(float)
        panel.stairs(
            shaded, edges, fill=True, color=colour, linewidth=0, transform=panel.get_xaxis_transform()
        )
    panel.plot(edges, np.append(values, values[-1]), drawstyle="steps-post", color="#222222", linewidth=1)
    panel.set(xlim=(edges[0], edges[-1]), ylim=(0, 1.05 * np.nanmax([*values, 0]) or 1), ylabel=model.unit)
    panel.set_title(model.heading, loc="left")
