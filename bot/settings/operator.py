"""The operator's settings: `unbraid.toml` in the working folder, overridden by the environment."""

import tomllib
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, Literal

import platformdirs
from pydantic import AfterValidator, BaseModel, Field, SecretStr, ValidationError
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
from engine.errors import UserError
from engine.links.settings import SHIPPED_WEIGHTS
from engine.text.settings import DEFAULT_ENCODER

FILE = "unbraid.toml"


def _refuse(value: str | None) -> None:
    # Ignoring it would leave the data somewhere other than where the operator believes it is.
    if value:
        raise ValueError("this release runs on SQLite in one process, so leave it unset")


UserPath = Annotated[Path, AfterValidator(Path.expanduser)]
Unsupported = Annotated[str | None, AfterValidator(_refuse)]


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
    database_url: Unsupported = None
    broker_url: Unsupported = None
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

    def secrets(self) -> Iterator[str]:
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
        variable = "UNBRAID_" + "__".join(path).upper()
        raise UserError(f"{'.'.join(path)}: {cause}; correct {FILE} or {variable}") from None
    except SettingsError as error:
        raise UserError(f'{error}; in a variable, write a list as JSON: ["a", "b"]') from None
    except (OSError, UnicodeDecodeError, tomllib.TOMLDecodeError) as error:
        raise UserError(f"cannot read {FILE}: {error}; correct the file") from None
