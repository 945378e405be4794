"""A topic as an admin states it. Importing this costs nothing."""

import unicodedata
from collections.abc import Sequence
from typing import NamedTuple

from engine.errors import UserError
from engine.i18n import _, ngettext
from engine.messages import Message

DEFAULT_TOPIC_THRESHOLD = 0.5
MAX_TOPICS = 20
MAX_NAME = 40
MAX_DESCRIPTION = 500
LEAST_LABELS = 8  # of each kind, before a classifier is tried


class Topic(NamedTuple):
    name: str
    description: str

    @classmethod
    def parse(cls, text: str) -> "Topic":
        """From `NAME: description`, or from a name alone."""
        name, _colon, description = " ".join(text.replace("：", ":", 1).split()).partition(":")
        topic = cls(name.strip(), description.strip())
        if not any(map(str.isalnum, topic.name)):
            raise UserError(_("a topic needs a name, as in 'printers: 3D printing and filament'"))
        if len(topic.name) > MAX_NAME:
            raise UserError(
                ngettext(
                    "a topic's name has at most {count} character; put the rest after a colon",
                    "a topic's name has at most {count} characters; put the rest after a colon",
                    MAX_NAME,
                )
            )
        if len(topic.description) > MAX_DESCRIPTION:
            raise UserError(
                ngettext(
                    "a description has at most {count} character; shorten it",
                    "a description has at most {count} characters; shorten it",
                    MAX_DESCRIPTION,
                )
            )
        return topic


class Assigned(NamedTuple):
    topic: str | None
    score: float  # of the likeliest topic, from 0 to 1


class TopicShare(NamedTuple):
    name: str
    messages: list[Message]
    sources: Sequence[Message] = ()  # what a discovered name was taken from


def name_key(name: str) -> str:
    """Names that differ only in case or spacing are one name."""
    return " ".join(unicodedata.normalize("NFKC", name).casefold().split())
