"""Which model rates each disease of a field, with which thresholds."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any

from farm.crops import crop_named
from farm.risks import Level
from farm.settings import plain_word
from forecaster.diseases.catalogue import default_model, models_of
from forecaster.diseases.model import Model
from forecaster.diseases.models.own import OWN_MODELS, own_model, own_template
from forecaster.diseases.settings import DiseaseSettings, RatedField

Sections = Mapping[str, DiseaseSettings]


def models_for(
    field: RatedField, latitude: float, diseases: Sections, learned: Iterable[Model] = ()
) -> list[Model]:
    """The field's section overrides the farm's, which overrides the default for the crop and climate."""
    farm_wide = by_name(diseases)
    taught = {model.disease: model for model in learned if field.crop in model.crops}
    usual = crop_named(field.crop).diseases
    own = [name for name, settings in farm_wide.items() if field.crop in settings.crops]
    models = []
    for disease in dict.fromkeys([*usual, *own, *field.diseases, *taught]):
        sections = sections_for(field, disease, farm_wide)
        while sections and sections[-1].crops and field.crop not in sections[-1].crops:
            sections.pop()  # the admin's model is for other crops, so this one keeps its default
        if last_given(sections, "enabled") is False:
            continue
        model = pick_model(disease, field.crop, latitude, sections)
        if disease in taught and not last_given(sections, "model"):
            model = taught[disease]
        if model:
            models.append(configured(model, sections))
    return models


def configured(model: Model, sections: list[DiseaseSettings]) -> Model:
    """The model with those thresholds that it has, unless their section is for another model."""
    limits = {
        name: model.thresholds[name].parse(value)
        for section in sections
        for name, value in section.thresholds.items()
        if name in model.thresholds and section.model in (None, model.name)
    }
    model = own_model(model, limits) if model.name in OWN_MODELS else model.tuned(**limits)
    warns_at = last_given(sections, "warns_at")
    return replace(model, warns_at=Level[warns_at.upper()]) if warns_at else model


def pick_model(disease: str, crop: str, latitude: float, sections: list[DiseaseSettings]) -> Model | None:
    name = last_given(sections, "model")
    if name in OWN_MODELS:
        return replace(own_template(name, disease), crops=(crop,))
    choices = {model.name: model for model in models_of(crop) if model.disease == disease}
    # A farm's section may name a model that suits only some of its crops.
    model = choices.get(name) or default_model(crop, disease, latitude)
    return model or (next(iter(choices.values()), None) if sections else None)


def sections_for(field: RatedField, disease: str, farm_wide: Sections) -> list[DiseaseSettings]:
    """The farm's and then the field's, where there are such."""
    return [section for section in (farm_wide.get(disease), field.diseases.get(disease)) if section]


def last_given(sections: list[DiseaseSettings], key: str) -> Any:
    given = [getattr(section, key) for section in sections if key in section.model_fields_set]
    return given[-1] if given else None


def by_name(diseases: Sections) -> Sections:
    return {plain_word(name): settings for name, settings in diseases.items()}
