"""What the rest of the bot may know of a platform. Each adapter declares its own."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from adapters.platform import LivePlatform


@dataclass(frozen=True, slots=True)
class Traits:
    """The defaults are those of a chat file."""

    prefixes: str = "/"  # what members may type before a command; the first is advertised
    shows_relations: bool = True  # its terms let a bot analyse who talks to whom
    has_ephemeral_posts: bool = True  # a private answer can appear in the room where it was asked
    digest_unasked: bool = True  # a room gets scheduled digests without an admin's asking there
    opens_past: bool = False  # a room that stops hiding its history shows all that it hid
    lanes_have_roots: bool = False  # a lane has the id of the message that it was started on
    subscriber_pause: float = 0  # seconds from one post to a subscriber to the next
    member_ids: str = ".+"  # a regular expression
    # An author's account and signature, where several people can write from one account.
    split_author: Callable[[str], tuple[str, str]] = lambda author: (author, "")
    # Whether a room's exports number its messages as the bot does, if the export does not say.
    shares_message_ids: Callable[[str], bool] = lambda room_id: True
    # The room ids that an export's own id for its room may be written as.
    spellings: Callable[[str], set[str]] = lambda room_id: {room_id}
    # The bot's own member id, given the settings, where exports do not mark bots.
    own_id: Callable[[Any], str] = lambda settings: ""

    @property
    def prefix(self) -> str:
        return self.prefixes[0]

    def account_of(self, author: str) -> str:
        return self.split_author(author)[0]


@dataclass(frozen=True, slots=True)
class Adapter:
    name: str  # starts its room ids, and names its section of the operator's settings
    traits: Traits
    connect: Callable[[Any, Path], LivePlatform]  # given that section, and a folder of its own
