"""An admin's own disease, from bands of weather or from Magarey's five numbers."""

from dataclasses import replace
from typing import Annotated, Any

import numpy as np
from pydantic import AfterValidator

from farm.diseases import disease_named
from farm.quantities import SCALES, Quantity
from forecaster.diseases.days import Days, Figures
from forecaster.diseases.hours import NOON, Hours
from forecaster.diseases.model import HUMIDITY, SOIL_MOISTURE, TEMPERATURE, WETNESS, Limits, Model, Threshold
from forecaster.diseases.models.house_rules import longest_runs
from forecaster.diseases.models.magarey import MAGAREY
from forecaster.diseases.runs import between
from forecaster.diseases.tables import grade
from forecaster.diseases.thresholds import hours_of_run

_BANDS = {"temperature": TEMPERATURE, "humidity": HUMIDITY, "soil_moisture": SOIL_MOISTURE}


def _band(quantity: Quantity) -> Threshold:
    scale = SCALES[quantity]

    def check(band: tuple[float, float]) -> tuple[float, float]:
        if not scale.lowest <= band[0] <= band[1] <= scale.highest:
            raise ValueError(f"give the lower end first, and keep within {scale.lowest} and {scale.highest}")
        if quantity == HUMIDITY and band[1] <= 1:
            raise ValueError("give percentages, such as [90, 100]")
        return band

    return Threshold(
        (), f"[least, most], {scale.unit}", Annotated[tuple[float, float], AfterValidator(check)]
    )


def _measure(hours: Hours, limits: Limits) -> Figures:
    conditions = [between(hours[quantity], *limits[key]) for key, quantity in _BANDS.items() if limits[key]]
    favourable = np.logical_and.reduce([*conditions, hours.wet] if limits["wet"] else conditions)
    return longest_runs(hours, favourable)


def _judge(days: Days, limits: Limits) -> Figures:
    return {"level": grade(days["run"], 0.7 * limits["hours"], limits["hours"]), "value": days["run"]}


BANDS = Model(
    name="bands",
    title="Your own bands of weather",
    disease="",
    crops=(),
    needs=(),
    source="Your config file",
    holds="Wherever you have found it to.",
    rule="Hours in a row within every band that you give. High from `hours`, and moderate from 0.7 of that.",
    unit="hours in a row",
    measure=_measure,
    judge=_judge,
    reason="favourable_run",
    thresholds={
        **{key: _band(quantity) for key, quantity in _BANDS.items()},
        "wet": Threshold(False, "whether leaves must be wet", bool),
        "hours": hours_of_run(None, "hours in a row that make a high level"),
    },
    caveat="house rule",
    day_starts=NOON,
)

OWN_MODELS = {model.name: model for model in (BANDS, replace(MAGAREY, caveat="house rule"))}


def own_template(name: str, disease: str) -> Model:
    template = OWN_MODELS[name]
    return replace(template, disease=disease, title=f"{template.title}, for {disease_named(disease).title}")


def own_model(template: Model, given: dict[str, Any]) -> Model:
    """Complete a template with the admin's numbers. Raises ValueError where they do not make a model."""
    if "min_hours" in given and template.limits["max_hours"] is None:
        given = {"max_hours": 3.8 + 3.0 * given["min_hours"], **given}  # the paper's estimate
    model = template.tuned(**given)
    given = {name: value for name, value in model.limits.items() if value != ()}
    for name, threshold in model.thresholds.items():
        if threshold.default is None:
            raise ValueError(f"{name} is missing; add it ({threshold.meaning})")
    if template.name == MAGAREY.name:
        return replace(model, ideal={TEMPERATURE: given["best_temperature"]})
    middles = {quantity: sum(given[key]) / 2 for key, quantity in _BANDS.items() if key in given}
    needs = (*middles, WETNESS) if given.get("wet") else (*middles,)
    if not needs:
        raise ValueError(f"give at least one of {', '.join(_BANDS)} and wet")
    return replace(model, needs=needs, ideal=middles)
