"""Checking the disease sections against the models that they are for."""

from collections.abc import Iterable, Mapping

from pydantic import ValidationError

from farm.crops import crop_named
from farm.diseases import DISEASES
from farm.settings import suggest
from forecaster.diseases.catalogue import MODELS, models_of
from forecaster.diseases.choice import Sections, by_name, configured, last_given, pick_model, sections_for
from forecaster.diseases.model import Model
from forecaster.diseases.models.own import OWN_MODELS
from forecaster.diseases.settings import DiseaseSettings, RatedField


def check_sections(diseases: Sections, fields: Mapping[str, RatedField], latitude: float) -> None:
    """Refuse any key that would have no effect, so that a slip never passes for a setting."""
    farm_wide = by_name(diseases)
    for disease, section in farm_wide.items():
        _check_farms(disease, section, fields.values(), latitude)
    for name, field in fields.items():
        for disease, section in field.diseases.items():
            key, sections = f"fields.{name}.diseases.{disease}", sections_for(field, disease, farm_wide)
            if section.model or last_given(sections, "model") not in OWN_MODELS:
                choices = [model for model in models_of(field.crop) if model.disease == disease]
                _check_model(key, disease, section, choices, crop_named(field.crop).diseases)
            model = pick_model(disease, field.crop, latitude, sections)
            check_thresholds(key, sections, [model] if model else [])


def _check_farms(
    disease: str, section: DiseaseSettings, fields: Iterable[RatedField], latitude: float
) -> None:
    key, choices = f"diseases.{disease}", [model for model in MODELS.values() if model.disease == disease]
    _check_model(key, disease, section, choices)
    if section.model in OWN_MODELS and disease not in DISEASES and not section.crops:
        raise ValueError(f'{key}.crops is missing; list the crops that it attacks, such as ["potato"]')
    in_use = [
        pick_model(disease, field.crop, latitude, sections_for(field, disease, {disease: section}))
        for field in fields
        if disease in (*crop_named(field.crop).diseases, *field.diseases) or field.crop in section.crops
    ]
    named = (MODELS | OWN_MODELS).get(section.model or "")
    check_thresholds(key, [section], [model for model in (*in_use, named) if model] or choices)


def _check_model(
    key: str, disease: str, section: DiseaseSettings, choices: list[Model], known: Iterable[str] = DISEASES
) -> None:
    if section.model in OWN_MODELS:
        return
    if disease not in known:
        raise ValueError(
            f"{key}: there is no such disease here; {suggest(disease, known)} "
            f'(one of your own needs model = "bands" or "magarey")'
        )
    names = [*(model.name for model in choices), *OWN_MODELS]
    if not choices and section.enabled:
        raise ValueError(
            f'{key}: no model rates this from the weather; write one with model = "bands" or "magarey"'
        )
    if section.crops:
        raise ValueError(
            f'{key}.crops: this is only for a disease of your own, with model = "bands" or "magarey"'
        )
    if section.model and section.model not in names:
        raise ValueError(
            f"{key}.model: {section.model!r} does not rate this; {suggest(section.model, names)}"
        )


def check_thresholds(
    key: str,
    sections: list[DiseaseSettings],
    models: list[Model],
    other_keys: Iterable[str] = ("enabled", "model", "warns_at", "crops"),
) -> None:
    known = {name: threshold for model in models for name, threshold in model.thresholds.items()}
    for name, value in sections[-1].thresholds.items():
        if name not in known:
            users = " or ".join(dict.fromkeys(model.name for model in models)) or "this disease"
            hint = suggest(name, [*known, *other_keys])
            raise ValueError(f"{key}: unknown key {name!r} for {users}; {hint}")
        try:
            known[name].parse(value)
        except ValidationError as error:
            problem = error.errors()[0]["msg"].removeprefix("Value error, ")
            raise ValueError(f"{key}.{name}: {problem} ({known[name].meaning})") from None
    for model in models:
        try:
            configured(model, sections).check()
        except ValueError as error:
            raise ValueError(f"{key}: {error}") from None
