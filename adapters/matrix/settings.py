"""What the operator sets for Matrix."""

import re

from pydantic import BaseModel, ConfigDict, Field, SecretStr, field_validator


def server_of(user_id: str) -> str:
    """The server name in `@name:server`, with its port if it has one."""
    return user_id.partition(":")[2]


class MatrixSettings(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, hide_input_in_errors=True)

    homeserver: str = ""  # the client API's address, such as https://matrix.example.org
    user: str = ""  # @unbraid:example.org, or only the name
    password: SecretStr = SecretStr("")
    # Whose invitations to accept: user ids, server names, "local" for the bot's own server, or "*".
    invites_from: tuple[str, ...] = ("local",)
    admin_level: int = 50  # the least power level that counts as an admin; 50 is a moderator
    history_messages: int = Field(default=200, ge=0, le=10_000)  # read on admission
    # The account's public master key, if the bot is to replace it. Naming the key makes this
    # count once, so a setting that was left behind never resets a later identity.
    replace_master_key: str = ""

    @field_validator("homeserver")
    @classmethod
    def _is_an_address(cls, value: str) -> str:
        if value and not re.fullmatch(r"https?://[^\s@/?#]+(/[^\s?#]*)?", value):
            raise ValueError("write an address such as https://matrix.example.org")
        return value.rstrip("/")

    @property
    def configured(self) -> bool:
        return bool(self.homeserver and self.user and self.password.get_secret_value())

    def inviters(self, bot: str) -> set[str]:
        return {server_of(bot) if entry == "local" else entry for entry in self.invites_from}

    def accepts_invite(self, inviter: str, bot: str) -> bool:
        return not self.inviters(bot).isdisjoint({"*", inviter, server_of(inviter)})
