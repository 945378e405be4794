"""The operator's settings for Discord."""

import re
from typing import Self

from pydantic import BaseModel, ConfigDict, Field, SecretStr, model_validator

_SHARDS = re.compile(r"([0-9]{1,5})(?:-([0-9]{1,5}))?")


class DiscordSettings(BaseModel):
    # A token under a mistyped key must not be echoed in the validation error.
    model_config = ConfigDict(extra="forbid", hide_input_in_errors=True)

    token: SecretStr | None = None
    # Scheme, host and port of a proxy or stand-in, which also names the gateway.
    api_url: str | None = Field(default=None, pattern=r"^https?://[^/\s]+")
    # How many messages of each channel and thread are read when a server is admitted.
    history_messages: int = Field(default=200, ge=0, le=10_000)
    # This gateway's shards, such as "0-3", and the number of all. Without them it runs every shard.
    shards: str | int | None = None
    shard_count: int | None = Field(default=None, ge=1)

    @model_validator(mode="after")
    def _check_shards(self) -> Self:
        if self.shards is None and self.shard_count is None:
            return self
        if not self.shard_ids or self.shard_ids[-1] >= (self.shard_count or 0):
            raise ValueError('set both shards, such as "0-3", and a shard_count above the last')
        return self

    @property
    def shard_ids(self) -> list[int] | None:
        form = _SHARDS.fullmatch(str(self.shards))
        return list(range(int(form[1]), int(form[2] or form[1]) + 1)) if form else None

    def covers(self, guild: int) -> bool:
        """Whether the server's events come to this gateway."""
        return not self.shard_count or (guild >> 22) % self.shard_count in (self.shard_ids or ())

    @property
    def configured(self) -> bool:
        return bool(self.token and self.token.get_secret_value().strip())
