"""The config file: every package's section, put together and checked."""

import tomllib
from pathlib import Path
from typing import Any, Self

from pydantic import Field, ValidationError, model_validator
from pydantic_core import ErrorDetails

from alerts.settings import AlertSettings, Recipient, Rules, check_alerts
from alerts.village import with_village
from farm.errors import BadInput
from farm.settings import ConfigPath, Section, suggest
from farm.site import Farm
from forecaster.diseases.settings import DiseaseSettings, RatedField, check_diseases
from forecaster.weather.settings import ForecastSettings
from gateway.settings import HomeAssistantSettings, WebSettings
from image_ingest.settings import CameraSettings, PhotoSettings
from sensors.payloads.settings import SensorSettings
from sensors.settings import MqttSettings
from store.influx.settings import InfluxSettings
from store.settings import StorageSettings

DEFAULT_PATH = Path("config.toml")


class Config(Section):
    state_dir: ConfigPath = Path("state")
    """The folder for the store, photos and the farm's own models. It must be on a local disk."""
    farm: Farm
    """Where the farm is. The only section that is required."""
    mqtt: MqttSettings = Field(default_factory=MqttSettings)
    """The broker. See [MQTT and uploads](mqtt.md)."""
    # Read like a table, so that its logins are found beside the config.
    web: WebSettings = Field(default={})  # type: ignore[assignment]
    """The web server. See [Access](access.md)."""
    home_assistant: HomeAssistantSettings = Field(default_factory=HomeAssistantSettings)
    """Each field's risk on MQTT. See [Monitoring](monitoring.md)."""
    storage: StorageSettings = Field(default_factory=StorageSettings)
    """Backups, and how long readings are kept. See [Running the daemon](operation.md#backups)."""
    influxdb: InfluxSettings | None = None
    """A copy of the data in InfluxDB or VictoriaMetrics. See [A co-operative](cooperative.md)."""
    sensors: dict[str, SensorSettings] = Field({})
    """For a device that is not recognised, or needs a correction. It is named as `status` shows it. See
    [Devices](devices.md)."""
    forecast: ForecastSettings = Field(default_factory=ForecastSettings)
    """See [Forecasts](forecast.md)."""
    photos: PhotoSettings = Field(default_factory=PhotoSettings)
    """See [Photos](photos.md)."""
    cameras: dict[str, CameraSettings] = Field({})
    """A camera to fetch from. One that publishes over MQTT needs no section."""
    diseases: dict[str, DiseaseSettings] = Field({})
    """A disease's model and thresholds, for the whole farm. See [Tuning](tuning.md)."""
    rules: Rules = Field({})
    """A plain limit. `frost`, `heat` and `dry_soil` are [presets](alerts.md#plain-rules), which need no
    keys."""
    fields: dict[str, RatedField] = Field({})
    """One crop, its season, and the devices that watch it."""
    recipients: dict[str, Recipient] = Field({})
    """A person to tell."""
    alerts: AlertSettings = Field(default_factory=AlertSettings)
    """When to tell, and how. See [Alerts](alerts.md) and [Channels](channels.md)."""

    def camera_names(self) -> list[str]:
        """Those with a section, and those that only a field names."""
        return sorted({*self.cameras, *(name for field in self.fields.values() for name in field.cameras)})

    def camera(self, name: str) -> CameraSettings:
        return self.cameras.get(name) or CameraSettings()

    def fields_seen_by(self, camera: str) -> list[str]:
        return [name for name, field in self.fields.items() if camera in field.cameras]

    @model_validator(mode="after")
    def _check_references(self) -> Self:
        check_diseases(self.diseases, self.fields, self.farm.latitude)
        check_alerts(self)
        if (broker := self.home_assistant.broker) is not None and broker not in self.mqtt.brokers:
            raise ValueError(f"home_assistant.broker: there is no [mqtt.brokers.{broker}]; add it")
        for name, client in self.web.tokens.items():
            for field in set(client.fields or ()) - set(self.fields):
                raise ValueError(
                    f"web.tokens.{name}.fields: there is no field {field!r}; {suggest(field, self.fields)}"
                )
        return self


def read_tables(path: Path) -> dict[str, Any]:
    try:
        return tomllib.loads(path.read_text("utf-8-sig"))
    except OSError as error:
        raise BadInput(f"{path}: {error.strerror}; name the config file with --config") from error
    except UnicodeDecodeError as error:
        raise BadInput(f"{path}: this is not UTF-8 text; save it as UTF-8") from error
    except ValueError as error:  # also for a number with thousands of digits
        raise BadInput(f"{path}: this is not valid TOML: {error}") from error
    except RecursionError:
        raise BadInput(f"{path}: its brackets are nested too deeply") from None


def load_config(path: Path | None) -> Config:
    path = path or DEFAULT_PATH
    try:
        tables = with_village(read_tables(path), path.parent)
        return Config.model_validate(tables, context={"folder": path.absolute().parent})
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
