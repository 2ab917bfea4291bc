"""The config file: every package's section, put together and checked."""

import tomllib
from pathlib import Path
from typing import Self

from pydantic import Field, ValidationError, model_validator
from pydantic_core import ErrorDetails

from alerts.settings import AlertSettings, Recipient, Rules, check_alerts
from alerts.village import with_village
from farm.errors import BadInput
from farm.settings import ConfigPath, Section
from farm.site import Farm
from forecaster.diseases.settings import DiseaseSettings, RatedField, check_diseases
from forecaster.weather.settings import ForecastSettings
from gateway.settings import WebSettings
from image_ingest.settings import CameraSettings, PhotoSettings
from sensors.payloads.settings import SensorSettings
from sensors.settings import MqttSettings
from store.influx.settings import InfluxSettings

DEFAULT_PATH = Path("config.toml")


class Config(Section):
    state_dir: ConfigPath = Path("state")
    farm: Farm
    mqtt: MqttSettings = Field(default_factory=MqttSettings)
    web: WebSettings = Field(default_factory=WebSettings)
    influxdb: InfluxSettings | None = None
    sensors: dict[str, SensorSettings] = Field({})
    forecast: ForecastSettings = Field(default_factory=ForecastSettings)
    photos: PhotoSettings = Field(default_factory=PhotoSettings)
    cameras: dict[str, CameraSettings] = Field({})
    diseases: dict[str, DiseaseSettings] = Field({})
    rules: Rules = Field({})
    fields: dict[str, RatedField] = Field({})
    recipients: dict[str, Recipient] = Field({})
    alerts: AlertSettings = Field(default_factory=AlertSettings)

    @model_validator(mode="after")
    def _check_references(self) -> Self:
        check_diseases(self.diseases, self.fields, self.farm.latitude)
        check_alerts(self)
        return self


def load_config(path: Path | None) -> Config:
    path = path or DEFAULT_PATH
    try:
        tables = with_village(tomllib.loads(path.read_text("utf-8-sig")), path.parent)
        return Config.model_validate(tables, context={"folder": path.absolute().parent})
    except OSError as error:
        raise BadInput(f"{path}: {error.strerror}; name the config file with --config") from error
    except UnicodeDecodeError as error:
        raise BadInput(f"{path}: this is not UTF-8 text; save it as UTF-8") from error
    except tomllib.TOMLDecodeError as error:
        raise BadInput(f"{path}: this is not valid TOML: {error}") from error
    except ValidationError as error:
        raise BadInput("\n".join(f"{path}: {_describe(problem)}" for problem in error.errors())) from error


def load_config_if_any(path: Path | None) -> Config | None:
    """For commands that also work with no config file. One that was named must exist."""
    return load_config(path) if path or DEFAULT_PATH.exists() else None


def _describe(problem: ErrorDetails) -> str:
    key = ".".join(str(part) for part in problem["loc"])
    if problem["type"] == "missing":
        return f"{key} is missing; add it"
    message = problem["msg"].removeprefix("Value error, ")
    return f"{key}: {message}" if key else message
