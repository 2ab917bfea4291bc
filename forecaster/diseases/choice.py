"""Which model rates each disease of a field, with which thresholds."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from functools import cache
from typing import Any

from pydantic import TypeAdapter, ValidationError

from farm.crops import crop_named
from farm.diseases import DISEASES
from farm.risks import Level
from farm.settings import plain_word, suggest
from forecaster.diseases.catalogue import MODELS, default_model, models_of, offered_instead
from forecaster.diseases.model import Model
from forecaster.diseases.models.own import OWN_MODELS, own_model, own_template
from forecaster.diseases.settings import DiseaseSettings, RatedField, known_crops

Sections = Mapping[str, DiseaseSettings]


def models_for(
    field: RatedField, latitude: float, diseases: Sections, learned: Iterable[Model] = ()
) -> list[Model]:
    """The field's section overrides the farm's, which overrides the default for the crop and climate."""
    farm_wide = _by_name(diseases)
    taught = {model.disease: model for model in learned if field.crop in model.crops}
    usual = crop_named(field.crop).diseases
    own = [name for name, settings in farm_wide.items() if field.crop in settings.crops]
    models = []
    for disease in dict.fromkeys([*usual, *own, *field.diseases, *taught]):
        sections = [section for section in (farm_wide.get(disease), field.diseases.get(disease)) if section]
        while sections and sections[-1].crops and field.crop not in sections[-1].crops:
            sections.pop()  # the admin's model is for other crops, so this one keeps its default
        if _last_given(sections, "enabled") is False:
            continue
        model = _pick(disease, field.crop, latitude, sections)
        if disease in taught and not _last_given(sections, "model"):
            model = taught[disease]
        if model:
            models.append(configured(model, sections))
    return models


def configured(model: Model, sections: list[DiseaseSettings]) -> Model:
    """The model with those thresholds that it has, unless their section is for another model."""
    limits = {
        name: _adapter(model.thresholds[name].kind).validate_python(value)
        for section in sections
        for name, value in section.thresholds.items()
        if name in model.thresholds and section.model in (None, model.name)
    }
    model = own_model(model, limits) if model.name in OWN_MODELS else model.tuned(**limits)
    warns_at = _last_given(sections, "warns_at")
    return replace(model, warns_at=Level[warns_at.upper()]) if warns_at else model


def model_named(name: str, diseases: Sections) -> Model:
    """A model or the admin's own disease, with the farm's thresholds. Raises ValueError if it is neither."""
    name, farm_wide = plain_word(name), _by_name(diseases)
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
        for disease, section in _by_name(diseases).items()
        if section.model in OWN_MODELS
        and (name in section.crops if section.crops else disease in crop_named(name).diseases)
    ]
    return [*(model_named(model.name, diseases) for model in models_of(name)), *own]


def with_thresholds(models: list[Model], thresholds: Mapping[str, Any], key: str) -> list[Model]:
    """Check these thresholds, and give each to the models that have it. Raises ValueError, naming `key`."""
    section = DiseaseSettings(thresholds=dict(thresholds))
    _check_thresholds(key, [section], models, other_keys=())
    return [configured(model, [section]) for model in models]


def _pick(disease: str, crop: str, latitude: float, sections: list[DiseaseSettings]) -> Model | None:
    name = _last_given(sections, "model")
    if name in OWN_MODELS:
        return replace(own_template(name, disease), crops=(crop,))
    choices = {model.name: model for model in models_of(crop) if model.disease == disease}
    # A farm's section may name a model that suits only some of its crops.
    model = choices.get(name) or default_model(crop, disease, latitude)
    return model or (next(iter(choices.values()), None) if sections else None)


def _last_given(sections: list[DiseaseSettings], key: str) -> Any:
    given = [getattr(section, key) for section in sections if key in section.model_fields_set]
    return given[-1] if given else None


def _by_name(diseases: Sections) -> Sections:
    return {plain_word(name): settings for name, settings in diseases.items()}


@cache
def _adapter(kind: Any) -> TypeAdapter[Any]:
    return TypeAdapter(kind)


def check_sections(diseases: Sections, fields: Mapping[str, RatedField], latitude: float) -> None:
    """Refuse any key that would have no effect, so that a slip never passes for a setting."""
    farm_wide = _by_name(diseases)
    for disease, section in farm_wide.items():
        key = f"diseases.{disease}"
        _check_model(key, disease, section, [model for model in MODELS.values() if model.disease == disease])
        if section.model in OWN_MODELS and disease not in DISEASES and not section.crops:
            raise ValueError(f'{key}.crops is missing; list the crops that it attacks, such as ["potato"]')
        users = [
            _pick(disease, field.crop, latitude, [section, *filter(None, [field.diseases.get(disease)])])
            for field in fields.values()
            if disease in (*crop_named(field.crop).diseases, *field.diseases) or field.crop in section.crops
        ]
        named = {**MODELS, **OWN_MODELS}.get(section.model or "")
        possible = [named] if named else [model for model in MODELS.values() if model.disease == disease]
        _check_thresholds(key, [section], [*filter(None, [*users, named])] or possible)
    for name, field in fields.items():
        for disease, section in field.diseases.items():
            key = f"fields.{name}.diseases.{disease}"
            sections = [*filter(None, [farm_wide.get(disease)]), section]
            if section.model or _last_given(sections, "model") not in OWN_MODELS:
                known = crop_named(field.crop).diseases
                choices = [model for model in models_of(field.crop) if model.disease == disease]
                _check_model(key, disease, section, choices, known)
            _check_thresholds(
                key, sections, [*filter(None, [_pick(disease, field.crop, latitude, sections)])]
            )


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


def _check_thresholds(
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
            _adapter(known[name].kind).validate_python(value)
        except ValidationError as error:
            problem = error.errors()[0]["msg"].removeprefix("Value error, ")
            raise ValueError(f"{key}.{name}: {problem} ({known[name].meaning})") from None
    for model in models:
        try:
            configured(model, sections).check()
        except ValueError as error:
            raise ValueError(f"{key}: {error}") from None
