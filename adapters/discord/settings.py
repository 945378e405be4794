"""The operator's settings for Discord."""

from pydantic import BaseModel, ConfigDict, Field, SecretStr


class DiscordSettings(BaseModel):
    # A token under a mistyped key must not be echoed in the validation error.
    model_config = ConfigDict(extra="forbid", hide_input_in_errors=True)

    token: SecretStr | None = None
    # Scheme, host and port of a proxy or stand-in, which also names the gateway.
    api_url: str | None = Field(default=None, pattern=r"^https?://[^/\s]+")
    # How many messages of each channel and thread are read when a server is admitted.
    history_messages: int = Field(default=200, ge=0, le=10_000)

    @property
    def configured(self) -> bool:
        return bool(self.token and self.token.get_secret_value().strip())
