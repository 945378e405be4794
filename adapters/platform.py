"""The meeting point of the bot and an adapter: what each offers the other."""

from collections.abc import Awaitable, Callable, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Protocol

from adapters.threads import LaneName, NewLane, Obstacle
from engine.errors import ExpectedError
from engine.events import Command, Event
from engine.views import MessageRef, Post


class SendError(ExpectedError):
    """A call to the platform failed. The message holds no token and no member's text."""


class RetryLater(SendError):
    """Repeating the call is harmless and may work: a rate limit, or a server that is down."""

    def __init__(self, reason: str, seconds: float | None = None) -> None:
        super().__init__(reason)
        self.seconds = seconds


class Refused(SendError):
    """The platform said no: a missing right, or a room or post that is gone."""


class NoPrivateChannel(Refused):
    """This member cannot be reached privately. Nothing was posted."""


class MaybeSent(SendError):
    """The post may have arrived, and the platform could not tell a repeat from a new one."""


@dataclass(frozen=True, slots=True)
class CommandInfo:
    """What a platform's menu needs to know of a command."""

    name: str
    summary: str  # at most 100 characters
    argument: str = ""  # such as "KEY VALUE"; empty when it takes none
    admin_only: bool = False
    private: bool = False  # its answer is for the caller alone
    admits: bool = False  # with the right argument, it admits the group
    direct: bool = False  # it works in a direct chat too


@dataclass(frozen=True, slots=True)
class Finding:
    """One line of `unbraid doctor`."""

    ok: bool
    text: str
    fix: str = ""


Recall = Callable[[str], Awaitable[str | None]]  # as `Host.recall`


async def nothing_stored(key: str) -> None:
    """The `Recall` of an installation that has no database yet."""


class Host(Protocol):
    """The bot, as an adapter sees it."""

    @property
    def commands(self) -> Sequence[CommandInfo]: ...

    def complete(self, command: str, typed: str) -> list[str]:
        """Whole arguments that could continue what was typed so far."""

    async def submit(self, events: Sequence[Event]) -> None:
        """Return once the events cannot be lost; only then may the platform's cursor move.

        It does not wait for slow events, so those may not have taken effect yet.
        A room's events are handled in the order of the calls. If this raises, submit them again.
        """

    def hurry(self) -> None:
        """Call it when a command is held back until an earlier `submit` returns.

        That call's messages then stop waiting for others to share their commit.
        """

    async def take_direct(self, call: Command) -> Post | None:
        """Submit a call from a direct chat to the room that it is about.

        Or else return what the adapter should say at once, which is stored nowhere. This asks the
        platform about the caller, so other events must not wait for it.
        """

    async def answers_privately(self, room: str) -> bool:
        """Whether the room has all its members' commands answered to them alone."""

    async def recall(self, key: str) -> str | None:
        """An adapter's own stored value, such as a cursor. Keys start with the platform's name."""

    async def keep(self, key: str, value: str | None) -> None:
        """Store a value, encrypted; None removes it."""

    async def rooms(self, platform: str) -> list[str]:
        """The platform's admitted rooms."""

    async def latest_ids(self, room: str) -> Mapping[str, str]:
        """The newest stored message of each lane, from which to catch up."""

    async def recent(self, room: str, count: int) -> Sequence[MessageRef]:
        """The room's newest stored messages, which may have changed while the bot was away."""


class PlatformQueries(Protocol):
    """What commands ask of a chat platform. Calls that reach it raise `SendError`."""

    @property
    def name(self) -> str:
        """The prefix of its room ids."""

    @property
    def prefix(self) -> str:
        """What members type before a command."""

    async def is_admin(self, room: str, member: str) -> bool:
        """Whether the member is an admin now. The answer is never cached."""

    async def can_read(self, room: str, member: str) -> bool:
        """Whether the member may read the room's history now."""

    async def gone(self, messages: Sequence[MessageRef]) -> set[str]:
        """The ids among these that were deleted unannounced. Silent, quick, and never raises."""

    def parse_link(self, text: str) -> MessageRef | None:
        """The message that a permalink points to."""

    async def open_lane(self, new: NewLane) -> str | Obstacle:
        """Make a native thread or topic and return its lane. A repeat never makes a second."""

    async def rename_lane(self, wanted: LaneName) -> bool:
        """Also remove its earlier names, where possible. False if it is found to be deleted."""


class Platform(PlatformQueries, Protocol):
    """A connection to one chat platform."""

    async def run(self, host: Host) -> None:
        """Connect and submit events until cancelled.

        `UserError` means that only the operator can help, as with a revoked token. After any
        other error the bot waits and calls this again.
        """

    async def send(self, post: Post) -> Sequence[str]:
        """Post a view, split as the platform needs, and return the id of each part."""

    async def edit(self, parts: Sequence[str], post: Post) -> Sequence[str]:
        """Make an earlier post show `post.view` and nothing else; return its parts' ids.

        A `redacted` post must reach nobody who could not read the earlier one.
        """

    async def find_sent(self, post: Post, since: datetime) -> Sequence[str]:
        """Ids that may be parts of a post whose sending got no answer, where they can be found.

        The caller leaves out those that it knows as other posts' parts.
        """

    async def retract(self, parts: Sequence[str], post: Post) -> None:
        """Remove an earlier post, with its past versions, or blank it where that is not allowed.

        A part that is already gone is no error. After any error the bot tries again.
        """

    async def check(self, recall: Recall = nothing_stored) -> list[Finding]:
        """Test the credentials and rights without `run`, changing nothing. Never raises."""


class LivePlatform(Platform, Protocol):
    """A real platform, whose rooms may be divided among several gateways."""

    @property
    def connections(self) -> Sequence[str]:
        """Names for what it connects to. Two processes must not hold the same one."""

    def serves(self, room: str) -> bool:
        """Whether this connection is the one that reaches the room."""
