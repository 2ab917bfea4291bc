"""The models that a command line names, with the farm's thresholds."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from farm.crops import crop_named
from farm.settings import plain_word, suggest
from forecaster.diseases.catalogue import MODELS, models_of, offered_instead
from forecaster.diseases.checks import check_thresholds
from forecaster.diseases.choice import Sections, by_name, configured
from forecaster.diseases.model import Model
from forecaster.diseases.models.own import OWN_MODELS, own_template
from forecaster.diseases.settings import DiseaseSettings, known_crops


def model_named(name: str, diseases: Sections) -> Model:
    """A model or the admin's own disease, with the farm's thresholds. Raises ValueError if it is neither."""
    name, farm_wide = plain_word(name), by_name(diseases)
    own = {
        disease: own_template(section.model, disease)
        for disease, section in farm_wide.items()
        if section.model in OWN_MODELS
    }
    if model := MODELS.get(name) or own.get(name):
        section = farm_wide.get(model.disease)
        return configured(model, [section] if section else [])
    raise ValueError(offered_instead(name) or f"there is no model {name!r}; {suggest(name, [*MODELS, *own])}")


def crop_models(crop: str, diseases: Sections) -> list[Model]:
    """The models of a crop as someone typed it, the admin's too. Raises ValueError if it is unknown."""
    name, crops = plain_word(crop), known_crops(diseases)
    if name not in crops:
        raise ValueError(f"there is no crop {crop!r}; {suggest(name, crops)}")
    own = [
        replace(model_named(disease, diseases), crops=(name,))
        for disease, section in by_name(diseases).items()
        if section.model in OWN_MODELS
        and (name in section.crops if section.crops else disease in crop_named(name).diseases)
    ]
    return [*(model_named(model.name, diseases) for model in models_of(name)), *own]


def with_thresholds(models: list[Model], thresholds: Mapping[str, Any], key: str) -> list[Model]:
    """Check these thresholds, and give each to the models that have it. Raises ValueError, naming `key`."""
    section = DiseaseSettings(thresholds=dict(thresholds))
    check_thresholds(key, [section], models, other_keys=())
    return [configured(model, [section]) for model in models]
