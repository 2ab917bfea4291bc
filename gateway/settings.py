"""The `[web]` section."""

from typing import Self

from pydantic import Field, PrivateAttr, SecretStr, model_validator

from farm.settings import LOOPBACK, ConfigPath, Port, Section, is_loopback, read_secret

SHORTEST_TOKEN = 12


def _read_token(file: ConfigPath | None, variable: str = "") -> SecretStr | None:
    token = read_secret(file, variable)
    if (file or token) and len(token or "") < SHORTEST_TOKEN:
        raise ValueError(
            f"a token needs at least {SHORTEST_TOKEN} characters; `openssl rand -hex 16` makes one"
        )
    return token


class Station(Section):
    """An Ecowitt station that uploads to `/ecowitt/<token>`."""

    token_file: ConfigPath
    _token: SecretStr | None = PrivateAttr(None)

    @property
    def token(self) -> SecretStr | None:
        return self._token

    @model_validator(mode="after")
    def _read(self) -> Self:
        self._token = _read_token(self.token_file)
        return self


class WebSettings(Section):
    listen: str = LOOPBACK
    port: Port = 8080
    token_file: ConfigPath | None = None
    ecowitt: dict[str, Station] = Field(default={})
    _token: SecretStr | None = PrivateAttr(None)

    @property
    def token(self) -> SecretStr | None:
        return self._token

    @model_validator(mode="after")
    def _check_access(self) -> Self:
        self._token = _read_token(self.token_file, "CROPSENTRY_WEB_TOKEN")
        if not self._token and not is_loopback(self.listen):
            raise ValueError(f"listening on {self.listen} needs credentials; add token_file")
        if any("/" in name for name in self.ecowitt):
            raise ValueError("an Ecowitt station's name cannot hold a slash")
        return self
