"""Which inferred links are worth a line in the room."""

from collections.abc import Sequence
from datetime import timedelta

from engine.answers.phrases import subject_words
from engine.messages import Kind, Link, Message, Source

OTHER_TALK = 3  # messages by third parties, after which a reader loses the thread
LONG_PAUSE = timedelta(minutes=30)


def is_missed(message: Message, link: Link, earlier: Sequence[Message]) -> bool:
    """Whether the link joins two members' messages that a reader would not join at a glance.

    `earlier` holds the lane's latest messages before this one, oldest first.
    """
    if link.source is not Source.INFERRED or message.kind is not Kind.MESSAGE:
        return False
    strangers = []
    for parent in reversed(earlier):
        if parent.id == link.parent:
            break
        if parent.kind is not Kind.SYSTEM and parent.author != message.author:
            strangers.append(parent.author)
        elif parent.kind is Kind.MESSAGE and message.time - parent.time < timedelta(minutes=1):
            if not strangers:
                return False  # it goes on from its author's last line
    else:
        return False
    if parent.kind is not Kind.MESSAGE or parent.author == message.author:
        return False
    other_talk = sum(author != parent.author for author in strangers)
    if other_talk < OTHER_TALK and message.time - parent.time < LONG_PAUSE:
        return False
    # Nobody needs to be told what "ok, thanks" or a photo belongs to.
    return bool(subject_words(message.text) and subject_words(parent.text))
