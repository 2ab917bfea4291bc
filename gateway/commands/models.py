"""`cropsentry models`."""

from collections.abc import Iterator
from typing import Annotated, Any

import typer

from farm.errors import BadInput
from farm.quantities import Quantity
from farm.reasons import describe
from farm.settings import plain_word
from forecaster.diseases.catalogue import DEFAULTS, MODELS, NOT_OFFERED, models_of, offered_instead
from forecaster.diseases.choice import models_for
from forecaster.diseases.engine import lacks
from forecaster.diseases.lookup import crop_models, model_named
from forecaster.diseases.model import Model
from forecaster.diseases.rating import lacks_dates
from forecaster.diseases.reference import model_entry, needs_in_words, reference_page, where_default
from forecaster.diseases.settings import known_crops
from forecaster.outbreaks.model import learned_models
from gateway.config import Config, load_config_if_any
from gateway.options import ConfigOption, JsonOption, print_json
from store.database import FILE_NAME, open_store
from store.sensors import list_sensors


def main(
    name: Annotated[str | None, typer.Argument(help="A model to describe in full.")] = None,
    crop: Annotated[str | None, typer.Option(help="List only this crop's models.")] = None,
    markdown: Annotated[bool, typer.Option("--markdown", help="Print the whole reference page.")] = False,
    as_json: JsonOption = False,
    config_path: ConfigOption = None,
) -> None:
    """List the disease models, which of them each field uses, and what each needs that a field lacks."""
    if markdown:
        print(reference_page(), end="")
        return
    if name and (instead := offered_instead(name)):
        print(instead)
        return
    config = load_config_if_any(config_path)
    diseases = config.diseases if config else {}
    if name and plain_word(name) in known_crops(diseases):
        name, crop = None, name
    try:
        models = crop_models(crop, diseases) if crop else list(MODELS.values())
        models = [model_named(name, diseases)] if name else models
    except ValueError as error:
        raise BadInput(str(error)) from error
    notes = list(field_notes(config, crop)) if config else []
    if not name:  # add the farm's own and learned models
        listed = {model.key for model in models}
        models.extend({model.key: model for model, _ in notes if model.key not in listed}.values())
    for model in models:
        fields = [note for other, note in notes if other.key == model.key]
        if as_json:
            print_json(_row(model) | {"fields": fields})
            continue
        print(model_entry(model) if name else _summary(model))
        for note in fields:
            state = "; ".join(note["lacks"]) or "can run"
            print(f"    field {note['field']}: {'in use' if note['in_use'] else 'not in use'}, {state}")
    if not (name or crop or as_json):
        print(f"\nFor {', '.join(NOT_OFFERED)} or any model in full, run: cropsentry models NAME")


def field_notes(config: Config, crop: str | None) -> Iterator[tuple[Model, dict[str, Any]]]:
    measured = _quantities_by_sensor(config)
    learned = [each.model for each in learned_models(config.state_dir)]
    for name, field in config.fields.items():
        if crop and field.crop != plain_word(crop):
            continue
        quantities = {quantity for sensor in field.sensors for quantity in measured.get(sensor, ())}
        quantities |= {Quantity.RAIN} if Quantity.RAIN_TOTAL in quantities else set()
        chosen = models_for(field, config.farm.latitude, config.diseases, learned)
        in_use = {model.key: model for model in chosen}
        for key, model in ({model.key: model for model in models_of(field.crop)} | in_use).items():
            lacking = lacks(model, quantities, field.wetness_rule) + lacks_dates(model, field)
            yield model, {"field": name, "in_use": key in in_use, "lacks": [*map(describe, lacking)]}


def _quantities_by_sensor(config: Config) -> dict[str, tuple[Quantity, ...]]:
    if not (config.state_dir / FILE_NAME).exists():
        return {}
    return {sensor.name: sensor.quantities for sensor in list_sensors(open_store(config.state_dir))}


def _row(model: Model) -> dict[str, Any]:
    keys = ("name", "title", "disease", "crops", "needs", "caveat", "source", "holds", "rule", "unit")
    return {key: getattr(model, key) for key in keys} | {"thresholds": model.limits}


def _summary(model: Model) -> str:
    rates = f"{model.disease} of {', '.join(model.crops)}"
    default = f", a default{where_default(model.name)}" if model.name in DEFAULTS else ""
    return f"{model.name}: {model.heading}{default}\n    {rates}; needs {needs_in_words(model)}"
