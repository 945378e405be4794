"""How a command is declared, and what it is given."""

import re
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field, replace
from datetime import timedelta
from enum import Enum, auto
from typing import Any

from adapters.platform import CommandInfo, PlatformQueries
from bot.core.core import Core
from bot.core.views.reader import Reader, open_reader
from bot.settings.room import RoomSettings
from engine.errors import UserError
from engine.events import Command
from engine.i18n import N_, _
from engine.periods import read_period
from engine.views import MessageRef, View
from storage import messages
from storage.messages import Stored
from storage.rooms import Room
from storage.session import Session

_NUMBER = re.compile(r"#?([0-9]{1,12})")
UNKNOWN_MESSAGE = N_("I do not have that message: it is erased, expired, or one that I never read.")


class OnlyInPrivate(UserError):
    """The command is then run again for the caller alone."""


class NeedsRights(Exception):
    """The command is undone, and run again once the platform has said if the caller is an admin."""


@dataclass(slots=True)
class Call:
    """One run of a command. A handler raises `UserError` to answer with a one-line hint."""

    core: Core
    session: Session
    room: Room
    command: Command
    spec: "Spec"
    is_admin: bool | None  # None until the platform has been asked
    stale: bool
    private: bool  # the answer goes to the caller alone
    pressed: bool = False  # the answer replaces the post that holds the button
    prepared: Any = None  # the result of `Spec.prepare`
    readers: list[Reader] = field(default_factory=list)

    @property
    def admin(self) -> bool:
        """Asking the platform is slow and can fail, so read this only where it decides."""
        if self.is_admin is None:
            raise NeedsRights
        return self.is_admin

    @property
    def platform(self) -> PlatformQueries:
        return self.core.platforms[self.room.id]

    @property
    def prefix(self) -> str:
        return self.platform.prefix

    @property
    def settings(self) -> RoomSettings:
        return self.core.policy.settings(self.room)

    @property
    def member(self) -> str:
        """The caller, as storage knows members."""
        return self.session.cipher.hash(self.command.author)

    def language_in(self, room: Room) -> str:
        """Of the answer."""
        return self.core.policy.language(room, self.command.language if self.private else "")

    async def reader(self, room: Room | None = None) -> Reader:
        """Messages for the answer to quote. Another room's may be read only for a private one."""
        if room not in (None, self.room) and not self.private:
            raise OnlyInPrivate(_("That is in another room, and I can show it only in private."))
        audience = self.command.author if self.private else None
        policy, now = self.core.policy, self.core.clock()
        self.readers.append(
            await open_reader(self.session, room or self.room, policy, now, audience)
        )
        return self.readers[-1]

    def usage(self, cause: str = "") -> UserError:
        form = f"{self.prefix}{self.spec.name} {_(self.spec.argument)}".strip()
        usage = _("Usage: {command}", command=form)
        return UserError(" ".join(filter(None, (cause, _(self.spec.hint), usage))))

    def period(self, text: str) -> tuple[str, timedelta]:
        """A period such as `6h`: as it is written out, and its length."""
        if not (period := read_period(text)):
            raise self.usage()
        return period

    def link(self, text: str) -> MessageRef | None:
        return dict(self.command.links).get(text) or self.platform.parse_link(text)

    def which(self, word: str) -> int | str:
        """The number, or the platform's id, of the message of this room that `word` names."""
        if number := _NUMBER.fullmatch(word):
            return int(number[1])
        link = self.link(word)
        if link is None:
            raise self.usage()
        if link.room != self.room.id:
            raise UserError(_("That message is in another room; use the command there."))
        return link.id

    async def find(self, which: int | str) -> Stored:
        """For acting on a message. To quote it, use `reader`."""
        stored = await messages.find(self.session, self.room, which)
        if stored is None:
            raise UserError(_(UNKNOWN_MESSAGE))
        return stored

    async def own_latest(self, lane: str | None = None) -> Stored | None:
        author = self.command.author
        found = await messages.latest(self.session, self.room, 1, author=author, lane=lane)
        return found[0] if found else None

    def require_author(self, stored: Stored) -> None:
        if stored.message.author != self.command.author and not self.admin:
            raise UserError(_("Only the message's author or an admin can do that."))


class Who(Enum):
    ANYONE = auto()
    AUTHOR = auto()  # or an admin; the handler decides, with `Call.require_author`
    ADMIN = auto()


class Effect(Enum):
    SHOWS = auto()  # runs in the background, on a snapshot
    CHANGES = auto()  # runs in the order of the room's events, and is committed with its answer
    ERASES = auto()  # the same, and takes effect even when stale or over the rate limit


@dataclass(frozen=True, slots=True)
class Spec:
    """Mark `summary`, `argument` and `hint` with `N_`. They are translated where they are shown."""

    name: str
    summary: str
    run: Callable[[Call], Awaitable[View]]
    argument: str = ""  # its form, for menus and help; without one, the command takes none
    hint: str = ""  # a sentence on how to call it, where `argument` does not say enough
    who: Who = Who.ANYONE
    effect: Effect = Effect.SHOWS
    personal: bool = False  # its answer is for the caller alone, and is never posted in public
    durable: bool = False  # a personal answer that goes to the direct chat, and is never ephemeral
    direct: bool = False  # it changes something, and yet works in a direct chat
    reads_links: bool = True  # or changes them, and so must wait for their review
    admits: bool = False  # it works in a group that is not yet admitted
    consent: bool | None = None  # the choice that it makes for its caller
    # Model work that a changing command needs. It runs first, outside the write lock.
    prepare: Callable[[Call], Awaitable[Any]] | None = None
    complete: Callable[[str], list[str]] | None = None
    only_shows: Callable[[str], bool] | None = None  # with this argument, despite `effect`

    def for_argument(self, argument: str) -> "Spec":
        shows = self.only_shows and self.only_shows(argument)
        return replace(self, effect=Effect.SHOWS) if shows else self

    @property
    def works_directly(self) -> bool:
        """Whether it can be called in a direct chat, about a room that its caller may read."""
        return self.direct or (self.who is Who.ANYONE and self.effect is Effect.SHOWS)

    @property
    def info(self) -> CommandInfo:
        return CommandInfo(
            self.name,
            self.summary,
            self.argument,
            self.who is Who.ADMIN,
            self.personal,
            self.admits,
            self.works_directly,
        )
