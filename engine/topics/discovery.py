"""Finds the topics of a room that has set none: the phrases that its threads dwell on.

A topic holds only talk that uses its name, so whatever fits no good name is left out.
"""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from math import log
from typing import NamedTuple

from engine.links.threads import Placed
from engine.messages import Message
from engine.summaries.model import BriefModel
from engine.topics.filler import is_vague, subject_scores
from engine.topics.meanings import Meanings
from engine.topics.parts import Part, parts_of
from engine.topics.phrases import Phrase, PhraseReader
from engine.topics.topic import Assigned, TopicShare

MOST_TOPICS = 6
CANDIDATES = 120  # phrases that the encoder reads
LEAST_MESSAGES, LEAST_SHARE, LEAST_SPEAKERS, LEAST_USES = 5, 0.03, 2, 3  # of a topic
ENOUGH_MESSAGES = 50  # for a topic of a long chat, whatever its share
# Added to a name's subject score. The encoder knows little jargon, but jargon has capitals, and
# stands in titles.
PROPER_BONUS, TITLE_BONUS, PAIR_BONUS = 0.5, 0.8, 0.2
LONE_SCORE = 0.5  # a topic of one thread needs a name with this score, from that thread's title
SYNONYMS = 0.85  # the cosine from which two phrases name one topic


class _Name(NamedTuple):
    phrase: Phrase
    score: float  # by its meaning alone
    claims: Mapping[int, float]  # how strongly each part is about it or a synonym, by position
    worth: float


def assign_discovered(
    placed: Sequence[Placed], meanings: Meanings, model: BriefModel
) -> list[Assigned]:
    """Each message with its topic. There are no degrees, so a score is 1 or 0."""
    found = discover_topics(placed, meanings, model)
    names = {message.id: topic.name for topic in found for message in topic.messages}
    return [Assigned(names.get(m.id), float(m.id in names)) for m, _, _ in placed]


def discover_topics(
    placed: Sequence[Placed], meanings: Meanings, model: BriefModel
) -> list[TopicShare]:
    """The topics of one room, largest first. The encoder reads only phrases, and no message."""
    reader = PhraseReader([each.message for each in placed])
    parts = list(parts_of(placed, reader, model))
    total = sum(len(part.messages) for part in parts)
    least = max(LEAST_MESSAGES, min(LEAST_SHARE * total, ENOUGH_MESSAGES))
    chosen = _choose(_names(parts, reader, meanings, least), parts, least)
    groups: list[list[Part]] = [[] for _ in chosen]
    for row, part in enumerate(parts):
        if any(claims := [name.claims.get(row, 0) for name in chosen]):
            groups[claims.index(max(claims))].append(part)
    taken = {root for name in chosen for root in name.phrase}
    found = [
        _topic(_fuller(name.phrase, group, reader, taken), group, reader)
        for name, group in zip(chosen, groups, strict=True)
        if _is_topic(name, group, least)
    ]
    return sorted(found, key=lambda topic: -len(topic.messages))


def _names(
    parts: Sequence[Part], reader: PhraseReader, meanings: Meanings, least: float
) -> list[_Name]:
    """The phrases that enough talk is about, without filler and words too vague to tell much."""
    holders = defaultdict(list)
    for row, part in enumerate(parts):
        for phrase in part.about:
            holders[phrase].append(row)
    sizes = Counter({p: sum(len(parts[n].messages) for n in rows) for p, rows in holders.items()})
    common = [phrase for phrase, size in sizes.most_common(CANDIDATES) if 2 * size >= least]
    headings = {phrase: heading for phrase in common if (heading := reader.heading(phrase))}
    phrases, vectors = list(headings), meanings.of_phrases(list(headings.values()))
    scores, vague = subject_scores(vectors, meanings).tolist(), is_vague(vectors, meanings)
    spread = Counter(phrase for part in parts for phrase in part.users)
    names = []
    for n, phrase in enumerate(phrases):
        titled = sum(phrase in parts[row].titled for row in holders[phrase]) / (3 + spread[phrase])
        proper, pair = reader.is_proper(phrase), len(phrase) > 1
        quality = scores[n] + TITLE_BONUS * titled + PROPER_BONUS * proper + PAIR_BONUS * pair
        jargon = proper and scores[n] < 0  # which the encoder may mistake for any word
        if quality < 0 or (vague[n] and not pair and not jargon):
            continue
        # A word that the room uses everywhere says little about any one part.
        worth = min(0.3 + quality, 1) * log(2 + len(parts) / spread[phrase])
        claims: defaultdict[int, float] = defaultdict(float)
        for other, likeness in zip(phrases, vectors @ vectors[n], strict=True):
            if likeness >= SYNONYMS and len(other) == len(phrase):
                for row in holders[other]:
                    claims[row] += worth * parts[row].about[other]
        names.append(_Name(phrase, scores[n], dict(claims), worth))
    return names


def _choose(names: Sequence[_Name], parts: Sequence[Part], least: float) -> list[_Name]:
    """Greedily: the name that best stands for the most talk that has none yet."""
    strongest = [
        max((name.claims.get(n, 0) for name in names), default=0) for n in range(len(parts))
    ]
    free = set(range(len(parts)))

    def gain(name: _Name) -> float:
        rows = sorted(free & name.claims.keys())
        if not _is_topic(name, [parts[row] for row in rows], least):
            return 0
        return name.worth * sum(
            len(parts[n].messages) * name.claims[n] / strongest[n] for n in rows
        )

    chosen: list[_Name] = []
    while names and len(chosen) < MOST_TOPICS and gain(best := max(names, key=gain)):
        chosen.append(best)
        free -= best.claims.keys()
        names = [name for name in names if set(name.phrase).isdisjoint(best.phrase)]
    return chosen


def _is_topic(name: _Name, parts: Sequence[Part], least: float) -> bool:
    uses = _uses(name.phrase, parts)
    recurs = len({part.thread for part in parts}) > 1
    return (
        sum(len(part.messages) for part in parts) >= least
        and len(uses) >= LEAST_USES
        and len({message.author for message in uses}) >= LEAST_SPEAKERS
        and (recurs or (name.score >= LONE_SCORE and name.phrase in parts[0].titled))
    )


def _fuller(phrase: Phrase, parts: Sequence[Part], reader: PhraseReader, taken: set[str]) -> Phrase:
    """A word that mostly stands in a longer phrase, as "noise" may in "noise floor", gives way."""
    half = len(_uses(phrase, parts)) / 2
    longer = {p for part in parts for p in part.users if set(phrase) < set(p)}
    usual = [
        p
        for p in sorted(longer)
        if len(_uses(p, parts)) > half and taken & set(p) <= set(phrase) and reader.heading(p)
    ]
    return max(usual, key=len, default=phrase)


def _topic(phrase: Phrase, parts: Sequence[Part], reader: PhraseReader) -> TopicShare:
    uses, name = _uses(phrase, parts), reader.heading(phrase) or ""
    verbatim = next((each for each in uses if name.lower() in each.text.lower()), None)
    messages = [message for part in parts for message in part.messages]
    return TopicShare(name, messages, [verbatim] if verbatim else [uses[0], uses[-1]])


def _uses(phrase: Phrase, parts: Sequence[Part]) -> list[Message]:
    return [message for part in parts for message in part.users.get(phrase, [])]
