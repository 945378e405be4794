"""A thread's title: the passage of its opening messages that best names its subject."""

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from engine.acts.cues import GREETING, QUESTION_MARK
from engine.compiled import Array
from engine.i18n import N_, _
from engine.messages import Kind, Message
from engine.spoilers import labelled
from engine.summaries.cues import is_news
from engine.summaries.keywords import Keywords, keywords, stems
from engine.summaries.model import BriefModel, fast_vectors, log_odds
from engine.summaries.passages import (
    ADDRESS,
    DANGLING,
    MACHINERY,
    READ_CHARACTERS,
    Passage,
    bare_address,
    completed,
    passages,
)
from engine.text.clipping import clip
from engine.topics.terms import name_words

TITLE_CHARACTERS, FULL_CHARACTERS = 100, 210
TITLE_MESSAGES = 20  # a title depends on these alone, so it is the same wherever it is shown
QUOTED_MESSAGES = 10  # of those, the first that have words; the rest only show which words matter
NEARBY = 6  # messages on either side, which show whether a passage's words were taken up
UNCLEAR = -4.0  # the clarity of a title that no model chose
NO_TEXT = N_("(no text)")
# The labels reward naming the subject alone. These steer toward what also reads well, in log odds.
NEWS_BONUS, OPENING_BONUS, FRAGMENT_PENALTY = 5.0, 0.3, 0.1


class Title(NamedTuple):
    message: Message
    text: str
    clarity: float = UNCLEAR  # the log odds that it raises the subject, and names it

    def in_full(self) -> str:
        """For where there is room: the title, with the words around it that it needs."""
        return completed(self.message.text, self.text, FULL_CHARACTERS)


class Choice(NamedTuple):
    message: Message
    passage: Passage
    features: tuple[float, ...]
    bonus: float


def title_of(thread: Sequence[Message], model: BriefModel) -> Title:
    """`thread` starts at its first readable message, and is not empty."""
    opening = title_messages(thread)
    choices = list(title_choices(opening, keywords(opening, model)))
    link = _announcing_link(opening)
    if not choices:
        return link or _first_words(opening)
    odds: Array = log_odds(choice_features(choices, model), model.weights.passage)
    best = int((odds + [each.bonus for each in choices]).argmax())
    message, passage, *_ = choices[best]
    title = Title(message, clip(labelled(passage.text), TITLE_CHARACTERS), float(odds[best]))
    return link if link and not is_news(title.text) else title


def title_messages(thread: Sequence[Message]) -> list[Message]:
    """Members' messages or, where there are none, a bot's."""
    opening = thread[:TITLE_MESSAGES]
    return [each for each in opening if each.kind is Kind.MESSAGE] or list(opening)


def title_choices(opening: Sequence[Message], key: Keywords) -> Iterator[Choice]:
    names, total = name_words(opening), sum(key.values()) or 1
    words = [stems(message.text) for message in opening]
    seen: set[str] = set()
    place = 0  # among the messages that have something to quote
    for at, message in enumerate(opening):
        if place == QUOTED_MESSAGES:
            return
        found = passages(message.text, TITLE_CHARACTERS, names)
        before = set().union(*words[max(0, at - NEARBY) : at])
        after = set().union(*words[at + 1 : at + 1 + NEARBY])
        of_message = _message_features(opening, at, place) if found else ()
        for passage in found:
            text, own = passage.text, stems(passage.text) & key.keys()
            best = sorted([*(key[stem] for stem in own), 0, 0, 0], reverse=True)
            features = (
                *of_message,
                *best[:3],
                _chance_of_two(best),
                math.log(sum(best) + 0.05),
                sum(best) / total,
                sum(key[stem] for stem in own - seen) / total,
                sum(key[stem] for stem in own & before),
                sum(key[stem] for stem in own & after),
                math.log1p(len(own & after - before)),
                len(own - seen) / (len(own) + 1),
                math.log1p(len(own)),
                len(own) < 3,
                math.log(len(text)),
                len(text) / len(message.text),
                passage.sentence == 0,
                math.log1p(passage.sentence),
                passage.sentences - 1,
                passage.starts_inside,
                passage.cut_short,
                QUESTION_MARK.search(text) is not None,
                DANGLING.match(text) is not None,
                MACHINERY.search(text) is not None,
                "@" in text or "[" in text,
            )
            bonus = OPENING_BONUS * (place == 0)
            if place < 3 and passage.sentence < 2 and is_news(text):
                bonus += NEWS_BONUS / (1 + place)
            bonus -= FRAGMENT_PENALTY * (
                passage.starts_inside + passage.cut_short * passage.sentences
            )
            yield Choice(message, passage, features, bonus)
        seen |= words[at]
        place += bool(found)


def choice_features(choices: Sequence[Choice], model: BriefModel) -> Array:
    """With each passage's vector, which tells a subject from an apology or a preamble."""
    vectors = fast_vectors([each.passage.text for each in choices], model.tokens)
    return np.hstack([np.array([each.features for each in choices], np.float32), vectors])


def _chance_of_two(chances: Sequence[float]) -> float:
    """That at least two of these independent events happen."""
    none, one = 1.0, 0.0
    for chance in chances:
        none, one = none * (1 - chance), one * (1 - chance) + none * chance
    return 1 - none - one


def _message_features(opening: Sequence[Message], at: int, place: int) -> tuple[float, ...]:
    message, later = opening[at], opening[at + 1 :]
    pause = (message.time - opening[at - 1].time).total_seconds() if at else 7200
    answered = any(each.reply_to == message.id for each in later) or any(
        f"@{message.name}" in each.text or message.author in each.mentions for each in later[:3]
    )
    return (
        place == 0,
        math.log1p(place),
        math.log(len(opening)),
        math.log1p(len(later)),
        math.log(60 + max(0, pause)) / 3,
        math.log(10 + min(len(message.text), READ_CHARACTERS)),
        message.author == opening[0].author,
        message.reply_to is not None or message.text.startswith("@"),
        GREETING.match(message.text[:50].lower()) is not None,
        answered,
    )


def _announcing_link(opening: Sequence[Message]) -> Title | None:
    """The page of a release says more than the talk below it."""
    address = ADDRESS.match(opening[0].text)
    if address and is_news(bare_address(address[0], READ_CHARACTERS)):
        return Title(opening[0], bare_address(labelled(address[0]), TITLE_CHARACTERS), 0.0)
    return None


def _first_words(opening: Sequence[Message]) -> Title:
    """For a thread of links, code, greetings or pictures."""
    for message in opening:
        if text := " ".join(labelled(message.text[:READ_CHARACTERS]).split()):
            if address := ADDRESS.search(text):
                return Title(message, bare_address(address[0], TITLE_CHARACTERS))
            return Title(message, clip(text, TITLE_CHARACTERS))
    return Title(opening[0], _(NO_TEXT))
