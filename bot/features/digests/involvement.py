"""Which threads of a brief concern one member, and why."""

import re
from collections.abc import Collection, Sequence
from typing import NamedTuple

from engine.i18n import _
from engine.messages import Kind, Message, Source
from engine.summaries.brief import Item


class Involvement(NamedTuple):
    reason: str
    message: Message | None = None  # the latest that is put to them


def involvements(
    items: Sequence[Item], author: str, name: str, own: Collection[str], spoken_in: Collection[str]
) -> dict[str, Involvement]:
    """By thread: first those with a message for the member, then those that they took part in.

    `own` holds the ids of the member's messages, and `spoken_in` their threads.
    """
    # Files have no ids for mentions, and people also address each other without making one.
    named = re.compile(rf"(?:^|@){re.escape(name)}(?!\w)", re.I)
    found = {}
    for item in items:
        for message, link, _parent in item.placed[-len(item.new) :]:
            if message.author == author or message.kind is Kind.SYSTEM:
                continue
            if author in message.mentions or named.search(message.text):
                found[item.thread] = Involvement(_("mentions you"), message)
            elif link.parent in own and link.source is not Source.INFERRED:
                found[item.thread] = Involvement(_("replies to you"), message)
    for item in items:
        if item.thread in spoken_in and not item.score.small_talk:
            found.setdefault(item.thread, Involvement(_("you took part")))
    return found
