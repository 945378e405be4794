"""Which questions can have an earlier answer, and which answers are of use to someone else."""

import re
from collections.abc import Sequence
from datetime import timedelta

from engine.acts.cues import any_of
from engine.answers.phrases import gist, subject_words
from engine.answers.questions import Answer
from engine.messages import Link, Message, Source
from engine.text.synonyms import Encode
from engine.text.words import plain_words

# The chances of being a real question at which a message is indexed, and gets a suggestion.
INDEXED, SURELY_ASKS = 0.25, 0.45
LEAST_WORDING = 0.03  # by its text alone; under this, what came before it is not even read
FRESH_START = timedelta(minutes=10)

SURE_QUESTION, SURE_ANSWER = 0.5, 0.45  # the chances at which an earlier exchange is repeated
COMPLETES = 0.25  # the chance at which another line of the same author belongs to the answer
MOST_LINES = 3
SAME_TURN = timedelta(minutes=15)
LEAST_TERMS = 3  # with fewer, an answer such as "the second one" needs its conversation
# The cosine with the new question that an answer needs if it may have been meant for another.
LEAST_RELEVANCE = 0.55

_DAYS = ("today", "tonight", "tomorrow", "yesterday")
_SAME_WORD = 0.88  # the cosine of a word with its translation
_MOST_WORDS = 40
_STATUS = re.compile(
    any_of(
        r"right now|this (?:morning|evening|week|weekend)|any (?:updates?|news|progress|eta)",
        r"(?:is|are) (?:\w+ ){1,3}(?:down|up)(?= for|\W*$)|when(?:'s| is) (?:the|our) next",
    )
)


def is_fresh_start(link: Link, pause: timedelta | None) -> bool:
    """Whether a question opens an exchange, given the time since its parent, if that is known.

    The linker likes to join a question to an old one that resembles it, which is just the case
    that matters here. So a guess across a pause does not count.
    """
    guessed = link.source is Source.INFERRED
    return link.parent is None or (guessed and (pause is None or pause >= FRESH_START))


def is_about_now(question: str, encode: Encode) -> bool:
    """Then any earlier answer is out of date. The encoder knows "today" in all its languages."""
    text = gist(question).lower()
    words = list(dict.fromkeys(plain_words(text).split()))[:_MOST_WORDS]
    vectors = encode([*_DAYS, *words])
    cosines = vectors[len(_DAYS) :] @ vectors[: len(_DAYS)].T
    return bool(_STATUS.search(text) or (cosines >= _SAME_WORD).any())


def whole_answer(answers: Sequence[Answer]) -> list[Message]:
    """The best of a question's answers, first, and the lines of its author that complete it."""
    best, *others = answers
    completing = [
        line
        for line, chance in others
        if chance >= COMPLETES
        and not line.text.rstrip().endswith("?")
        and line.author == best.message.author
        and abs(line.time - best.message.time) <= SAME_TURN
    ]
    return [best.message, *completing[: MOST_LINES - 1]]


def is_directed(question: Message, answer: Message) -> bool:
    """Whether its author showed whom it is for, with the reply button or by name."""
    name, words = plain_words(question.name).partition(" ")[0], plain_words(answer.text).split()
    return answer.reply_to == question.id or question.author in answer.mentions or name in words


def is_worth_repeating(question_chance: float, answers: Sequence[Answer]) -> bool:
    """Whether the best answer is sure enough, and says enough alone, to interrupt someone else."""
    best = answers[0]
    if best.chance == 1:
        return bool(best.message.text.strip())
    unsure = question_chance < SURE_QUESTION or best.chance < SURE_ANSWER
    if unsure or best.message.text.rstrip().endswith("?"):
        return False
    text = " ".join(line.text for line in whole_answer(answers))
    return "://" in text or len(subject_words(text)) >= LEAST_TERMS
