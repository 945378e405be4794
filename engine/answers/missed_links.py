"""Which inferred links are worth a line in the room."""

from collections.abc import Sequence
from datetime import timedelta

from engine.acts.cues import QUESTION_MARK
from engine.answers.phrases import subject_words
from engine.messages import Kind, Link, Message, Source

OTHER_TALK = 3  # messages by third parties, after which a reader loses the thread
LONG_PAUSE = timedelta(minutes=30)
BREATH = timedelta(minutes=1)


def could_be_missed(messages_between: int, pause: timedelta | None) -> bool:
    """The cheap half of `is_missed`. An unknown pause may have been long."""
    return messages_between >= OTHER_TALK or pause is None or pause >= LONG_PAUSE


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
        elif not strangers and parent.kind is Kind.MESSAGE and message.time - parent.time < BREATH:
            return False  # it goes on from its author's last line
    else:
        return False
    if parent.kind is not Kind.MESSAGE or parent.author == message.author:
        return False
    other_talk = sum(author != parent.author for author in strangers)
    if not could_be_missed(other_talk, message.time - parent.time):
        return False
    if QUESTION_MARK.search(message.text) and QUESTION_MARK.search(parent.text):
        return False  # more often the same question again than an answer
    # Nobody needs to be told what "interesting" or a photo belongs to.
    least = 1 if QUESTION_MARK.search(parent.text) else 2
    return len(subject_words(message.text)) >= least and bool(subject_words(parent.text))
