"""The measures of Masala et al. 2021. All are percentages."""

from collections.abc import Iterable, Mapping, Sequence
from datetime import timedelta
from typing import NamedTuple

from engine.links.measures import Labels
from engine.messages import Message

PAIR_SPAN = timedelta(seconds=129)


class Matches(NamedTuple):
    references: int
    exact: float  # the best candidate is the message referred to
    in_turn: float  # or lies in the same unbroken run of its author's messages


def match_references(messages: Sequence[Message], best: Mapping[str, str | None]) -> Matches | None:
    """Compare each native reply with the best candidate, found with all of them hidden."""
    turns: dict[str | None, str] = {}
    latest: dict[str, Message] = {}
    for message in messages:
        previous = latest.get(message.lane)
        goes_on = previous is not None and previous.author == message.author
        turns[message.id] = turns[previous.id] if previous and goes_on else message.id
        latest[message.lane] = message
    pairs = [(m.reply_to, best[m.id]) for m in messages if m.reply_to is not None]
    if not pairs:
        return None
    exact = sum(parent == found for parent, found in pairs)
    in_turn = sum(turns[parent] == turns.get(found) for parent, found in pairs)
    return Matches(len(pairs), 100 * exact / len(pairs), 100 * in_turn / len(pairs))


def pairwise_f1(
    logs: Iterable[tuple[Sequence[Message], Labels, Mapping[str, str | None]]],
) -> float:
    """F1 of the class "is a reply", over pairs of messages within `PAIR_SPAN` of each other."""
    right = total = 0
    for messages, labels, predicted in logs:
        times = {message.id: message.time for message in messages}
        for child, parents in labels.items():
            gold, found = (
                {p for p in each if p and p != child and times[child] - times[p] <= PAIR_SPAN}
                for each in (parents, [predicted[child]])
            )
            right += len(gold & found)
            total += len(gold) + len(found)
    return 200 * right / max(total, 1)
