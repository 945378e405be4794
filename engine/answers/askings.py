"""Which messages ask something that a stranger could answer, on any day and without context."""

import re

from engine.acts.act import Act
from engine.acts.cues import any_of
from engine.answers.phrases import gist, subject_words
from engine.answers.questions import TRUSTED_LINK
from engine.messages import Kind, Link, Message, Source

LONGEST_STATEMENT = 250  # characters; a longer text that asks nothing is an announcement
SELF_EXPLAINING = 5  # subject words, with which "this" or "you" no longer needs context

# The answer would be out of date, or is about people.
_PASSING = re.compile(
    any_of(
        r"today|tonight|tomorrow|yesterday|right now|this (?:morning|evening|week|weekend)",
        r"(?:is|are) (?:\w+ ){1,3}(?:down|up)(?= for|\W*$)|any (?:updates?|news|progress|eta)",
        r"how are you|how's it going|how is everyone|what's up",
        r"(?:any|some)(?:one|body) (?:here|around|online)\W*$",
        r"сегодня|завтра|вчера|как дела|ваканси\w+|резюме|heute|aujourd'hui|demain|hoy|mañana",
    )
)
# Words that point at another message, a picture or a person.
_POINTING = re.compile(
    any_of(
        r"this|that(?= \w+\W*$|\W*$)|these|those|here|above|he|she|(?:are|did|have) you",
        r"эт(?:о|от|а|и|у|ого|ой|ом|им)|так(?:ое|ой|ая|ие)?|тут|там|вот|он[аои]?|ты|тебя|вы|вас",
    )
)
_CLAUSE_END = re.compile(r"[,.?!] ")  # a later "this" points at the message's own first clause


def could_ask(link: Link) -> bool:
    """The cheap half of `stands_alone`, which spares the tagger most messages."""
    return link.parent is None or link.source is Source.INFERRED


def stands_alone(message: Message, link: Link, act: Act) -> bool:
    """Also true of a statement that opens a thread: "my printer jams" asks as much as "why?"."""
    if message.kind is not Kind.MESSAGE or not could_ask(link):
        return False
    text, subject = gist(message.text).lower(), len(subject_words(message.text))
    opens = link.parent is None or link.confidence < TRUSTED_LINK
    if subject < 2 or _PASSING.search(text):
        return False
    if subject < SELF_EXPLAINING and _POINTING.search(_CLAUSE_END.split(text)[0]):
        return False
    if act is Act.QUESTION:
        return opens or subject >= 3
    plain = len(text) <= LONGEST_STATEMENT and "://" not in message.text
    return opens and plain and subject >= 3 and act in (Act.STATEMENT, Act.REQUEST)
