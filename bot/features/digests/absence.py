"""Since when a member has been away. Saying hello on returning does not end an absence."""

from collections.abc import Sequence
from datetime import datetime, timedelta

from engine.acts.cues import GREETING
from engine.answers.phrases import subject_words
from engine.messages import Message
from engine.topics.terms import is_chatter
from storage.messages import Stored

READ_OWN = 10  # of a member's latest messages
VISIT = timedelta(hours=1)  # what they said this recently may be their return
ABSENCE = timedelta(hours=4)
SAME_DAY = timedelta(hours=24)  # an older greeting does show that they were here
FEW_WORDS = 4  # on any subject, after a greeting: "hi all, back from my holiday"


def last_presence(own: Sequence[Stored], now: datetime) -> Stored | None:
    """Of a member's latest messages, oldest first, the one after which they were away."""
    earlier = [each for each in own if now - each.message.time > VISIT]
    visit = own[len(earlier) :]
    if earlier and visit and visit[0].message.time - earlier[-1].message.time >= ABSENCE:
        own = earlier
    counted = (
        e for e in reversed(own) if now - e.message.time > SAME_DAY or not _greets(e.message)
    )
    return next(counted, None)


def _greets(message: Message) -> bool:
    opens_so = GREETING.match(message.text[:100].lower()) is not None
    return is_chatter(message) or (opens_so and len(subject_words(message.text)) <= FEW_WORDS)
