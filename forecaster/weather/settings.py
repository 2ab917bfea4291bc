"""The `[forecast]` section."""

from datetime import timedelta
from enum import StrEnum
from typing import Annotated, Self

from pydantic import Field, HttpUrl, PrivateAttr, SecretStr, model_validator

from farm.settings import ConfigPath, Duration, Section, Word, read_secret


class Kind(StrEnum):
    ANN = "ann"
    RNN = "rnn"
    CNN = "cnn"
    SVM = "svm"
    KNN = "knn"


BLEND = (Kind.ANN, Kind.RNN, Kind.CNN)


class OpenMeteoSettings(Section):
    enabled: bool = False  # asking tells Open-Meteo where the farm is
    every: Duration = Field(default=timedelta(hours=3), ge=timedelta(minutes=15))
    api_key_file: ConfigPath | None = None
    api_url: HttpUrl | None = None

    _api_key: SecretStr | None = PrivateAttr(None)

    @model_validator(mode="after")
    def _read_key(self) -> Self:
        self._api_key = read_secret(self.api_key_file, "OPEN_METEO_API_KEY") if self.enabled else None
        return self

    @property
    def api_key(self) -> SecretStr | None:
        return self._api_key


class ForecastSettings(Section):
    every: Duration = Field(default=timedelta(hours=1), ge=timedelta(seconds=1))
    models: tuple[Annotated[Kind, Word], ...] = Field(default=BLEND, min_length=1)
    open_meteo: OpenMeteoSettings = Field(default_factory=OpenMeteoSettings)
