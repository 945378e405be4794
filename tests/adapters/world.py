"""One group on one platform, seen from its members' side, so that a scenario runs on any."""

from typing import Protocol


class World(Protocol):
    """The members are "ada", who administers the group, and "ben" and "cy", who do not."""

    room: str  # the group's room id in Unbraid
    environment: dict[str, str]  # the UNBRAID_ variables that point a bot at this world

    async def add_bot(self) -> None:
        """Add the running bot to the group, and return once it is in."""

    async def say(self, member: str, text: str, reply_to: str | None = None) -> str:
        """Send a message and return its id. Works while the bot is down, too."""

    async def edit(self, member: str, message: str, text: str) -> None: ...

    async def delete(self, member: str, message: str) -> None: ...

    async def ask(self, member: str, command: str, target: str | None = None) -> str:
        """Call a command, such as "config timezone UTC", the way this platform's members do.

        Returns the text of the bot's answer to this call as soon as it arrives, without markup.
        """

    async def ask_directly(self, member: str, command: str) -> str:
        """The same, in the member's direct chat with the bot, which they open if need be."""

    async def remove(self, member: str) -> None:
        """The member leaves the group."""

    async def private_posts(self, member: str) -> list[str]:
        """What the bot shows to this member alone, in the group or in their direct chat."""

    async def posts(self) -> list[str]:
        """The bot's public posts as members now see them, oldest first, without markup."""

    async def allow_threads(self) -> None:
        """Let the bot and the members make native threads or topics."""

    async def threads(self) -> dict[str, str]:
        """The name of each that the bot has made, by lane."""

    async def posts_in(self, lane: str) -> list[str]: ...

    async def say_in(self, lane: str, member: str, text: str) -> str: ...
