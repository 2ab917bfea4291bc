"""The reference page, written from the models' declarations."""

import json
from calendar import month_name
from collections.abc import Sequence
from itertools import groupby

from farm.crops import CROPS
from forecaster.diseases.catalogue import DEFAULTS, MODELS, NOT_OFFERED, models_of
from forecaster.diseases.model import WETNESS, Model
from forecaster.diseases.models.own import OWN_MODELS

_INTRODUCTION = """\
# Disease model reference

<!-- Written by `cropsentry models --markdown > docs/disease-models.md`. Edit the declarations instead. -->

[Disease risk](diseases.md) explains days, gaps, seasons and the config. Every model assumes that the
pathogen is present. A **house rule** was put together from published facts, and has never been validated in
the field. **Unverified** numbers could not be checked against any source. The papers were not available in
full: the models follow abstracts, extension pages and other implementations.
"""


def reference_page() -> str:
    parts = [_INTRODUCTION, "## Models by crop\n", _crop_table(), "## Crop stages\n", _stage_table()]
    parts += [
        "## Names that are not offered\n",
        *(f"- **{name}**: {why}" for name, why in NOT_OFFERED.items()),
    ]
    parts += ["\n## Models\n", *map(model_entry, [*MODELS.values(), *OWN_MODELS.values()])]
    return "\n".join(parts)


def model_entry(model: Model) -> str:
    first, until = model.stages
    starts = f"{24 + model.day_starts}:00 the day before" if model.day_starts else "midnight"
    lines = [
        f"### {model.name}\n",
        f"**{model.heading}.** {model.rule}\n",
        f"- Needs: {needs_in_words(model)}.",
        f"- Value: {model.unit}. The day starts at {starts}. Warns at: {model.warns_at}.",
        f"- Runs from {f'`{first}`' if first else 'the start of the season'} to `{until}`.",
        f"- Where it holds: {model.holds}",
        f"- Source: {model.source}.\n",
    ]
    rows = [
        (f"`{name}`", "none" if default in (None, ()) else f"`{json.dumps(default)}`", meaning)
        for name, (default, meaning, _) in model.thresholds.items()
    ]
    return "\n".join([*lines, _table(("Threshold", "Default", "Meaning"), rows)] if rows else lines)


def needs_in_words(model: Model) -> str:
    estimated = {WETNESS: "leaf wetness (or humidity, to estimate it)"}
    sensors = [estimated.get(quantity, quantity.replace("_", " ")) for quantity in model.needs]
    settings = [f"your `{name}`" for name, value in model.limits.items() if value is None]
    return ", ".join([*(sensors or ["whatever its bands name"]), *settings])


def where_default(name: str) -> str:
    return f" from {DEFAULTS[name]}° of latitude" if DEFAULTS[name] else ""


def _crop_table() -> str:
    rows = []
    for name, crop in CROPS.items():
        models = sorted(models_of(name), key=lambda model: crop.diseases.index(model.disease))
        for disease, group in groupby(models, lambda model: model.disease):
            links = {model.name: _link(model) for model in group}
            defaults = [links.pop(model) + where_default(model) for model in DEFAULTS if model in links]
            rows.append((name, f"`{disease}`", ", else ".join(defaults) or "off", ", ".join(links.values())))
    return _table(("Crop", "Disease", "Default", "Others"), rows)


def _stage_table() -> str:
    rows = []
    for name, crop in CROPS.items():
        stages = (
            f"`{stage}` {'(your date)' if stage in crop.unguessable else day}"
            for stage, day in crop.stages.items()
        )
        start = (
            f"15 {month_name[crop.wakes_in]}, or 6 months on in the south" if crop.wakes_in else "`planted`"
        )
        rows.append((name, start, ", ".join(stages)))
    return _table(("Crop", "Day 0", "Stages, and the day on which each typically begins"), rows)


def _link(model: Model) -> str:
    return f"[{model.name}](#{model.name})" + (f" ({model.caveat})" if model.caveat else "")


def _table(header: tuple[str, ...], rows: Sequence[tuple[str, ...]]) -> str:
    return "".join(f"| {' | '.join(row)} |\n" for row in (header, ("---",) * len(header), *rows))
