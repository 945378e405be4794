"""The operator's settings: `unbraid.toml` in the working folder, overridden by the environment."""

import re
import tomllib
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, Literal
from urllib.parse import urlsplit

import platformdirs
from pydantic import AfterValidator, BaseModel, Field, SecretStr, ValidationError, field_validator
from pydantic_settings import (
    BaseSettings,
    PydanticBaseSettingsSource,
    SettingsConfigDict,
    SettingsError,
    TomlConfigSettingsSource,
)

from adapters.discord.settings import DiscordSettings
from adapters.matrix.settings import MatrixSettings
from adapters.telegram.settings import TelegramSettings
from bot.settings.policy import INDEX_MEGABYTES, WARM_LANES, Policy
from bot.settings.role import Role
from engine.errors import UserError
from engine.links.settings import SHIPPED_WEIGHTS
from engine.text.settings import DEFAULT_ENCODER
from storage.database import Server

FILE = "unbraid.toml"


def _url(*schemes: str) -> AfterValidator:
    def check(url: SecretStr) -> SecretStr:
        # SQLAlchemy's way to name the driver is a common habit.
        text = url.get_secret_value().strip().replace("postgresql+asyncpg:", "postgresql:", 1)
        try:
            parts = urlsplit(text)
            # An "@" further on means that a "/", "?" or "#" in the password has cut it short.
            valid = parts.scheme in schemes and parts.port != 0 and text.count("@") <= 1
            valid &= ("@" in text) == ("@" in parts.netloc)
        except ValueError:
            valid = False
        if not valid:
            form = f"{schemes[0]}://USER:PASSWORD@HOST:PORT/NAME"
            raise ValueError(f"write {form}, with the password percent-encoded (%40 for @)")
        return SecretStr(text)

    return AfterValidator(check)


UserPath = Annotated[Path, AfterValidator(Path.expanduser)]


class PlatformRules(BaseModel):
    consent: Literal["notice", "opt-in"] = "notice"  # opt-in binds every room of the platform
    allow_learning: bool = False  # Telegram's and Discord's terms restrict training on messages

    def forced(self) -> dict[str, str]:
        consent = {"consent": "opt-in"} if self.consent == "opt-in" else {}
        return consent if self.allow_learning else consent | {"learning": "off"}


class Telegram(PlatformRules, TelegramSettings):
    pass


class Discord(PlatformRules, DiscordSettings):
    pass


class Matrix(PlatformRules, MatrixSettings):
    allow_learning: bool = True


class Monitoring(BaseModel, extra="forbid"):
    host: str = "127.0.0.1"
    port: int | None = Field(default=None, ge=1, le=65535)  # none: no endpoints


class Cluster(BaseModel, extra="forbid"):
    # Seconds of silence after which a process loses its partitions, connections and locks.
    timeout: int = Field(default=30, ge=3, le=3600)
    share: str = ""  # a worker's part of the partitions, such as "1/2"

    @field_validator("share")
    @classmethod
    def _is_a_share(cls, value: str) -> str:
        form = re.fullmatch(r"([0-9]{1,2})/([0-9]{1,2})", value)
        if value and not (form and 1 <= int(form[1]) <= int(form[2])):
            raise ValueError("write a share such as 1/2, for the first of two workers")
        return value


class OperatorSettings(BaseSettings):
    model_config = SettingsConfigDict(
        env_prefix="UNBRAID_", env_nested_delimiter="__", env_ignore_empty=True, toml_file=FILE
    )

    # A subfolder, since on macOS the two folders are one, and the key must lie outside the data.
    data_dir: UserPath = Field(
        default_factory=lambda: platformdirs.user_data_path("unbraid") / "data"
    )
    key_file: UserPath = Field(
        default_factory=lambda: platformdirs.user_config_path("unbraid") / "key"
    )
    open: bool = False
    encoder: str = DEFAULT_ENCODER
    weights: UserPath = SHIPPED_WEIGHTS
    warm_lanes: int = Field(default=WARM_LANES, ge=1)
    index_megabytes: int = Field(default=INDEX_MEGABYTES, ge=1)
    monitoring: Monitoring = Monitoring()
    database_url: Annotated[SecretStr, _url("postgresql", "postgres")] | None = None
    broker_url: Annotated[SecretStr, _url("amqp", "amqps")] | None = None
    cluster: Cluster = Cluster()
    telegram: Telegram = Telegram.model_validate({})
    discord: Discord = Discord()
    matrix: Matrix = Matrix()

    @classmethod
    def settings_customise_sources(
        cls,
        settings_cls: type[BaseSettings],
        init_settings: PydanticBaseSettingsSource,
        env_settings: PydanticBaseSettingsSource,
        dotenv_settings: PydanticBaseSettingsSource,
        file_secret_settings: PydanticBaseSettingsSource,
    ) -> tuple[PydanticBaseSettingsSource, ...]:
        return init_settings, env_settings, TomlConfigSettingsSource(settings_cls)

    @property
    def platforms(self) -> dict[str, Telegram | Discord | Matrix]:
        return {"telegram": self.telegram, "discord": self.discord, "matrix": self.matrix}

    @property
    def policy(self) -> Policy:
        forced = {name: rules.forced() for name, rules in self.platforms.items()}
        return Policy(
            open=self.open,
            forced=forced,
            warm_lanes=self.warm_lanes,
            index_megabytes=self.index_megabytes,
        )

    @property
    def database(self) -> Server | None:
        """None for SQLite."""
        return self._server(self.database_url)

    @property
    def broker(self) -> Server | None:
        return self._server(self.broker_url)

    def _server(self, url: SecretStr | None) -> Server | None:
        return Server(url.get_secret_value(), self.cluster.timeout) if url else None

    def check_role(self, role: Role | None) -> None:
        urls = {"UNBRAID_DATABASE_URL": self.database, "UNBRAID_BROKER_URL": self.broker}
        if role and (missing := [name for name, server in urls.items() if not server]):
            cause = f"a {role} needs PostgreSQL and RabbitMQ"
            raise UserError(f"{cause}; set {' and '.join(missing)}, or leave out --role")
        if self.broker and not role:
            # Ignoring it would leave the events that wait there unread.
            raise UserError(
                "a broker is set, which only gateways and workers use;"
                " add --role gateway or --role worker, or unset UNBRAID_BROKER_URL"
            )

    def secrets(self) -> Iterator[str]:
        for server in filter(None, (self.database, self.broker)):
            yield server.url
        for platform in self.platforms.values():
            for _, value in platform:
                if isinstance(value, SecretStr) and value.get_secret_value().strip():
                    yield value.get_secret_value().strip()


def load_settings() -> OperatorSettings:
    try:
        return OperatorSettings()
    except ValidationError as error:
        # Not the error's own text, which would show the value, and that may be a token.
        problem = error.errors()[0]
        path = [str(part) for part in problem["loc"]]
        cause = "no such setting" if problem["type"] == "extra_forbidden" else problem["msg"]
        cause = cause.removeprefix("Value error, ")
        variable = "UNBRAID_" + "__".join(path).upper()
        raise UserError(f"{'.'.join(path)}: {cause}; correct {FILE} or {variable}") from None
    except SettingsError as error:
        raise UserError(f'{error}; in a variable, write a list as JSON: ["a", "b"]') from None
    except (OSError, UnicodeDecodeError, tomllib.TOMLDecodeError) as error:
        raise UserError(f"cannot read {FILE}: {error}; correct the file") from None
