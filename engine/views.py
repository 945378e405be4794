"""What the bot shows, in platform-neutral form.

Every string here is plain text and may hold a member's words. An adapter escapes all of them.
"""

from dataclasses import dataclass, field
from enum import StrEnum

from engine.languages import current


@dataclass(frozen=True, slots=True)
class MessageRef:
    room: str
    id: str
    lane: str = ""


class Style(StrEnum):
    PLAIN = "plain"
    BOLD = "bold"
    ITALIC = "italic"
    CODE = "code"


@dataclass(frozen=True, slots=True)
class Span:
    text: str
    style: Style = Style.PLAIN
    link: MessageRef | None = None  # shown as a permalink where the platform has them
    hidden: str = ""  # a spoiler's words, shown instead of `text` where they can wait for a tap


@dataclass(frozen=True, slots=True)
class Paragraph:
    """Starts on a new line; without spans it is a blank line."""

    spans: tuple[Span, ...] = ()
    quote: bool = False


@dataclass(frozen=True, slots=True)
class Button:
    label: str
    action: str  # at most 64 ASCII characters; comes back in `ButtonPressed`
    command: str = ""  # what to type instead, without the prefix, where there are no buttons


@dataclass(frozen=True, slots=True)
class Image:
    png: bytes
    description: str  # with every word of a member's that the picture shows


@dataclass(frozen=True, slots=True)
class View:
    paragraphs: tuple[Paragraph, ...]
    buttons: tuple[Button, ...] = ()
    image: Image | None = None
    language: str = field(default_factory=current)  # in which it was made, and is later redacted

    def plain_text(self) -> str:
        return "\n".join("".join(span.text for span in part.spans) for part in self.paragraphs)

    def references(self) -> list[MessageRef]:
        """The messages that the view links to, in order, each once."""
        links = (span.link for part in self.paragraphs for span in part.spans if span.link)
        return list(dict.fromkeys(links))


class PostKind(StrEnum):
    REPLY = "reply"  # to a command
    DIGEST = "digest"
    NOTICE = "notice"
    LINK_SUGGESTION = "link-suggestion"
    ANSWER_SUGGESTION = "answer-suggestion"


@dataclass(frozen=True, slots=True)
class Post:
    """A view on its way to a room."""

    key: str  # unique, and the same on every attempt, so that a platform can drop a repeat
    room: str
    view: View
    lane: str = ""
    in_reply_to: str | None = None
    private_to: str | None = None  # the one member who may see it
    handle: str | None = None  # from the command or press that it answers
    kind: PostKind = PostKind.REPLY
    cause: str | None = None  # the message that led to it, where that may not be `in_reply_to`
    direct: bool = False  # a private answer that belongs in the direct chat, not in the room

    @property
    def in_direct_chat(self) -> bool:
        """Whether only the direct chat will do. An ephemeral message can be missed."""
        return self.private_to is not None and (self.direct or self.kind is not PostKind.REPLY)

    @property
    def caused_by(self) -> str | None:
        return self.cause or self.in_reply_to

    redacted: bool = False  # it was changed for an erasure or an edit, and nobody waits for that
