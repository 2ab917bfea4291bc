"""The `[diseases.<name>]` and `[fields.<field>.diseases.<name>]` sections."""

from collections.abc import Mapping

from farm.fields import Field
from farm.settings import Section


class DiseaseSettings(Section):
    pass


class RatedField(Field):
    """A field with its own thresholds."""

    diseases: dict[str, DiseaseSettings] = {}  # noqa: RUF012


def check_diseases(diseases: Mapping[str, DiseaseSettings], fields: Mapping[str, RatedField]) -> None:
    """Raise ValueError, naming the key, where the sections do not fit together."""
