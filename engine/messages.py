"""A message, and its link to the message that it answers."""

from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum
from typing import NamedTuple


class Kind(StrEnum):
    MESSAGE = "message"
    BOT = "bot"
    SYSTEM = "system"


class Media(StrEnum):
    """What came with a message besides its words. The thing itself is never read or kept."""

    PICTURE = "picture"
    GIF = "gif"
    VIDEO = "video"
    VOICE = "voice"
    AUDIO = "audio"
    STICKER = "sticker"
    FILE = "file"
    LOCATION = "location"
    CONTACT = "contact"
    POLL = "poll"


@dataclass(frozen=True, slots=True)
class Message:
    id: str  # unique within the room
    time: datetime  # timezone-aware
    author: str  # a stable id; in a file that has none, the name
    name: str  # what the room calls the author
    text: str  # with a placeholder for each spoiler
    reply_to: str | None = None  # a native reply
    room: str = "main"
    lane: str = ""  # a native thread or forum topic; empty for the room's main flow
    kind: Kind = Kind.MESSAGE
    mentions: tuple[str, ...] = ()  # authors whom the platform says the text names
    admin: bool = False  # set by files; a live platform is asked at the time of each command
    spoilers: tuple[str, ...] = ()  # their hidden words; see `engine.spoilers`
    media: Media | None = None  # of several, the first


class Source(StrEnum):
    NATIVE = "native"
    CORRECTED = "corrected"
    INFERRED = "inferred"
    NONE = "none"


class Candidate(NamedTuple):
    id: str
    p: float


@dataclass(frozen=True, slots=True)
class Link:
    """What a message answers, before any room's threshold is applied.

    `confidence` is the chance that `parent` is right or, without a parent, that the message
    starts a thread. `candidates` holds up to ten earlier messages, likeliest first.
    """

    id: str
    parent: str | None
    source: Source
    confidence: float
    candidates: tuple[Candidate, ...] = ()

    @classmethod
    def given(cls, message_id: str, parent: str | None, source: Source) -> "Link":
        """A link that a member made: a native reply or a correction."""
        candidates = () if parent is None else (Candidate(parent, 1.0),)
        return cls(message_id, parent, source, 1.0, candidates)

    @classmethod
    def unguessed(cls, message: Message) -> "Link":
        """The link of a message that no linker scores: its native reply, if it has one."""
        source = Source.NONE if message.reply_to is None else Source.NATIVE
        return cls.given(message.id, message.reply_to, source)

    def at(self, threshold: float) -> "Link":
        """This link as a room with that `link_threshold` sees it."""
        if self.source is not Source.INFERRED or self.confidence >= threshold:
            return self
        doubt = round(max(0.0, 1 - sum(p for _, p in self.candidates)), 4)
        return Link(self.id, None, Source.NONE, doubt, self.candidates)
