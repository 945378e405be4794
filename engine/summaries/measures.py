"""How well briefs of labelled stretches pick and name what mattered."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import NamedTuple

from engine.links.stretches import Stretch
from engine.messages import Message

FIRST_PAGE, TITLED = 5, 10
NOTABLE = 2  # the weight of a conversation that nobody should miss


class Listed(NamedTuple):
    title: str
    quotes: Sequence[str]  # ids, the title's first


class BriefScores(NamedTuple):
    """Percentages."""

    notable: float  # how many of the first five are notable, of as many as could be
    names_subject: float  # of the first ten titles, those that share two words with the label


def labelled_alone(stretch: Stretch) -> list[Message]:
    """The labelled messages, as if the chat held nothing else."""
    known = stretch.conversation_of()
    kept = [each for each in stretch.messages if each.id in known]
    return [each if each.reply_to in known else replace(each, reply_to=None) for each in kept]


def title_stems(title: str) -> set[str]:
    """Its words of three or more letters, by their first four."""
    return {word[:4] for word in re.findall(r"[^\W_]{3,}", title.lower())}


def names_subject(title: str, label: str) -> bool:
    return len(title_stems(title) & title_stems(label)) >= 2


def score_briefs(briefs: Iterable[tuple[Stretch, Sequence[Listed]]]) -> BriefScores:
    """A listed thread stands for the conversation that most of its quotes are in."""
    found = possible = 0
    named = []
    for stretch, listed in briefs:
        number = stretch.conversation_of()
        places = [Counter(number[quote] for quote in each.quotes) for each in listed[:TITLED]]
        meant = [stretch.conversations[each.most_common(1)[0][0]] for each in places]
        found += sum(each.weight == NOTABLE for each in set(meant[:FIRST_PAGE]))
        possible += min(FIRST_PAGE, sum(each.weight == NOTABLE for each in stretch.conversations))
        pairs = zip(listed, meant, strict=False)
        named += [names_subject(each.title, label.title) for each, label in pairs if label.title]
    return BriefScores(100 * found / max(1, possible), 100 * sum(named) / max(1, len(named)))
