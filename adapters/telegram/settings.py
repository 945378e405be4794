"""The operator's `[telegram]` settings."""

from pydantic import BaseModel, ConfigDict, Field, SecretStr


class TelegramSettings(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, hide_input_in_errors=True)

    token: SecretStr = SecretStr("")
    api_url: str = Field("https://api.telegram.org", pattern=r"^https?://[^/\s]+/?$")
    # The public address to which Telegram sends updates. Without one the bot polls.
    webhook_url: str = Field("", pattern=r"^(https?://\S+)?$")
    # Without one, each start makes its own.
    webhook_secret: SecretStr = SecretStr("")
    webhook_host: str = "127.0.0.1"
    webhook_port: int = Field(8080, ge=1, le=65535)
    # Ask Telegram whether a message still exists before quoting it.
    check_deleted: bool = True
    # The most seconds that an answer waits for that check. What it finds later is edited out.
    check_wait: float = Field(30, ge=0)
    # Seconds for which a message that was found is not checked again.
    check_memory: float = Field(60, ge=0)
    # Posts and edits in one group.
    posts_per_minute: int = Field(20, ge=1)

    @property
    def configured(self) -> bool:
        return bool(self.token.get_secret_value())
