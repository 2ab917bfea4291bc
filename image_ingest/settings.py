"""The `[photos]` and `[cameras.<name>]` sections."""

from datetime import timedelta
from typing import Annotated, Literal, Self
from urllib.parse import urlsplit

from pydantic import Field, SecretStr, field_validator, model_validator

from farm.settings import ConfigPath, Duration, Section, Word, read_secret

Device = Literal["auto", "cpu", "cuda"]
Region = tuple[float, float, float, float]  # left, top, right and bottom, from 0 to 1

WHOLE: Region = (0, 0, 1, 1)
LARGEST_PHOTO = 40_000_000  # bytes


class PhotoSettings(Section):
    device: Annotated[Device, Word] = "auto"
    disk_budget_mb: float = Field(default=1000, ge=0)


class CameraSettings(Section):
    """A camera that publishes over MQTT needs no section, except for a region or the like."""

    url: SecretStr | None = None  # some makers put the password in it
    username: str | None = None
    password_file: ConfigPath | None = None
    folder: ConfigPath | None = None
    every: Duration | None = Field(default=None, gt=timedelta())
    region: Region = WHOLE
    canopy: bool = False
    silent_after: Duration = timedelta(days=2)

    @property
    def password(self) -> SecretStr | None:
        return read_secret(self.password_file, "CROPSENTRY_CAMERA_PASSWORD")

    @field_validator("url")
    @classmethod
    def _check_url(cls, url: SecretStr | None) -> SecretStr | None:
        if url:
            try:
                parts = urlsplit(url.get_secret_value())
                sound = (
                    parts.scheme in ("http", "https", "rtsp", "rtsps") and parts.hostname and parts.port != 0
                )
            except ValueError:  # its message would quote the address
                sound = False
            if not sound:
                raise ValueError('write an address like "http://192.168.1.20/snapshot.jpg" or "rtsp://…"')
        return url

    @field_validator("region")
    @classmethod
    def _check_region(cls, region: Region) -> Region:
        left, top, right, bottom = region
        if not (0 <= left < right <= 1 and 0 <= top < bottom <= 1):
            raise ValueError(
                "write [left, top, right, bottom] as shares of the picture, like [0, 0.25, 1, 1]"
            )
        return region

    @model_validator(mode="after")
    def _check_source(self) -> Self:
        if self.url and self.folder:
            raise ValueError("url and folder are both given; keep one")
        if self.username and not self.password:
            raise ValueError("username has no password; add password_file")
        if self.password_file and not self.username:
            raise ValueError("password_file has no username; add one")
        return self
