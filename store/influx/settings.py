"""The `[influxdb]` section."""

from datetime import timedelta
from typing import Self
from urllib.parse import urlsplit

from pydantic import Field, SecretStr, model_validator

from farm.settings import ConfigPath, Duration, Section, read_secret


class InfluxSettings(Section):
    url: str
    """Such as `"https://influx.example.org:8086"`."""
    bucket: str = Field("cropsentry", min_length=1)
    """On InfluxDB 1.x, an existing database or `"database/policy"`."""
    org: str = "-"
    """The organisation, on InfluxDB 2.x."""
    token_file: ConfigPath | None = None
    """The token, or on 1.x `user:password`. Or set `CROPSENTRY_INFLUXDB_TOKEN`."""
    every: Duration = Field(timedelta(minutes=1), ge=timedelta(seconds=1))
    """How often to copy."""

    @property
    def token(self) -> SecretStr | None:
        return read_secret(self.token_file, "CROPSENTRY_INFLUXDB_TOKEN")

    @model_validator(mode="after")
    def _check(self) -> Self:
        parts = urlsplit(self.url)
        if parts.scheme not in ("http", "https") or not parts.hostname:
            raise ValueError('write the url like "https://influx.example.org:8086"')
        if parts.username or parts.query:
            raise ValueError("the url shows in logs; put user:password or the token in token_file")
        if self.token_file and not self.token:
            raise ValueError(f"{self.token_file} is empty; put the token in it")
        if self.token and not self.token.get_secret_value().isprintable():  # the client's error would show it
            raise ValueError("the token has more than one line; keep only the token")
        return self
