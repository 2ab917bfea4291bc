"""The `[diseases.<name>]` and `[fields.<field>.diseases.<name>]` sections."""

from collections.abc import Mapping
from typing import Annotated, Any, Literal, NamedTuple

import pydantic
from pydantic import model_validator

from farm.crops import CROPS
from farm.fields import Field
from farm.settings import Section, Word, plain_word, suggest

Name = Annotated[str, Word]
Estimator = Literal["humidity", "dew_point", "cart"]


class Wetness(NamedTuple):
    """How to estimate leaf wetness where no sensor measures it."""

    estimator: Estimator = "humidity"
    humidity: float = 90


class DiseaseSettings(Section):
    """Any other key is one of the model's thresholds."""

    enabled: bool = True
    model: Name | None = None
    warns_at: Annotated[Literal["moderate", "high"], Word] | None = None
    crops: tuple[Name, ...] = ()  # those that an admin's own disease attacks
    thresholds: dict[Name, Any] = {}  # noqa: RUF012

    @model_validator(mode="before")
    @classmethod
    def _gather_thresholds(cls, table: Any) -> Any:
        if not isinstance(table, dict) or "thresholds" in table:
            return table
        own = {key: value for key, value in table.items() if plain_word(key) in cls.model_fields}
        return {**own, "thresholds": {key: value for key, value in table.items() if key not in own}}


class RatedField(Field):
    """A field with its own thresholds."""

    diseases: dict[Name, DiseaseSettings] = {}  # noqa: RUF012
    wetness: Annotated[Estimator, Word] = "humidity"
    wet_humidity: float = pydantic.Field(90, ge=50, le=100)

    @property
    def wetness_rule(self) -> Wetness:
        return Wetness(self.wetness, self.wet_humidity)


def known_crops(diseases: Mapping[str, DiseaseSettings]) -> list[str]:
    return sorted({*CROPS, *(crop for settings in diseases.values() for crop in settings.crops)})


def check_diseases(
    diseases: Mapping[str, DiseaseSettings], fields: Mapping[str, RatedField], latitude: float
) -> None:
    """Raise ValueError, naming the key, where the sections do not fit together."""
    crops = known_crops(diseases)
    for name, field in fields.items():
        if field.crop not in crops:
            raise ValueError(
                f"fields.{name}.crop: {field.crop!r} is neither a known crop nor among the `crops` of a "
                f"disease of your own; {suggest(field.crop, crops)}"
            )
    if diseases or any(field.diseases for field in fields.values()):
        from forecaster.diseases.choice import check_sections  # loads every model

        check_sections(diseases, fields, latitude)
