"""Cuts threads into parts, since a long one wanders, and says which phrases each dwells on."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from math import ceil
from typing import NamedTuple

from engine.links.threads import Placed
from engine.messages import Kind, Message
from engine.summaries.model import BriefModel
from engine.summaries.titles import title_of
from engine.topics.phrases import Phrase, PhraseReader
from engine.topics.terms import is_chatter

PART_MESSAGES = 20
SHORT = 6  # in a part with more messages, a phrase must recur even if the title has it
TITLED = 150  # the longest threads; for the others, the first message stands in for a title
TITLE_USES = 1.5  # what a place in the title adds to a phrase's uses
LEAST_USES, LEAST_DENSITY = 2, 0.15  # of a phrase that a part is about; the second is per message


class Part(NamedTuple):
    thread: str
    messages: list[Message]  # without greetings and laughter
    users: Mapping[Phrase, list[Message]]
    titled: frozenset[Phrase]
    about: Mapping[Phrase, float]  # the phrases that it dwells on, each with its uses


def parts_of(placed: Sequence[Placed], reader: PhraseReader, model: BriefModel) -> Iterator[Part]:
    """Those of the longest threads first."""
    threads = defaultdict(list)
    for message, _, thread in placed:
        if message.kind is Kind.MESSAGE:
            threads[thread].append(message)
    for rank, thread in enumerate(sorted(threads, key=lambda each: -len(threads[each]))):
        talk = threads[thread]
        title = title_of(talk, model).text if rank < TITLED else talk[0].text
        size = ceil(len(talk) / ceil(len(talk) / PART_MESSAGES))
        for start in range(0, len(talk), size):
            titled = frozenset(reader.phrases(title) if start == 0 else ())
            yield _part(thread, talk[start : start + size], titled, reader)


def _part(
    thread: str, talk: Sequence[Message], titled: frozenset[Phrase], reader: PhraseReader
) -> Part:
    messages, users = [each for each in talk if not is_chatter(each)], defaultdict(list)
    for message in messages:
        for phrase in reader.phrases(message.text):
            users[phrase].append(message)
    uses = {phrase: len(by) + TITLE_USES * (phrase in titled) for phrase, by in users.items()}
    least = max(LEAST_USES, LEAST_DENSITY * len(messages))
    short = len(messages) <= SHORT
    about = {p: count for p, count in uses.items() if count >= least and (short or users[p][1:])}
    return Part(thread, messages, dict(users), titled, about)
