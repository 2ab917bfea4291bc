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
    """`false` stops rating this disease."""
    model: Name | None = None
    """One that `cropsentry models` lists; by default chosen by crop and latitude. A farm-wide choice applies
    to the crops that the model covers."""
    warns_at: Annotated[Literal["moderate", "high"], Word] | None = None
    """The level that counts as infection weather. By default the model's own."""
    crops: tuple[Name, ...] = ()
    """Those that a disease of your own attacks."""
    thresholds: dict[Name, Any] = {}  # noqa: RUF012
    """The model's [thresholds](disease-models.md), which are usually written as keys of the section itself.
    They pass from the farm to a field, unless the farm's section names another model."""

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
    """As `[diseases.<name>]`, for this field alone."""
    wetness: Annotated[Estimator, Word] = "humidity"
    """How leaf wetness is [estimated](diseases.md#days-and-gaps) where no sensor measures it."""
    wet_humidity: float = pydantic.Field(90, ge=50, le=100)
    """Where the `humidity` estimator starts. Sites need 83 to 92."""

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
        from forecaster.diseases.checks import check_sections  # loads every model

        check_sections(diseases, fields, latitude)
