"""Whether stated topics' shares are true in real rooms, with the topics of `topic_rooms.toml`.

python benchmarks/topic_rooms.py DATA_FOLDER
"""

import tomllib
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

import numpy as np
import typer
from topic_mixes import Mix, linked, stretch_messages

from adapters.exports.files import read_chat
from engine.links.stretches import read_stretches
from engine.links.threads import Placed
from engine.text.sentences import SentenceEncoder
from engine.topics.assignment import assign_topics
from engine.topics.meanings import Meanings
from engine.topics.topic import Topic

ROOMS = tomllib.loads(Path(__file__).with_suffix(".toml").read_text("utf-8"))


def stretches(data: Path) -> Iterator[Mix]:
    chats = {path.stem: list(read_chat(path)) for path in (data / "rooms").glob("*.jsonl")}
    for stretch in read_stretches(data / "labels/rooms", chats):
        first = {m: min(map(int, c.messages)) for c in stretch.conversations for m in c.messages}
        messages = stretch_messages(stretch)
        labels = {
            topic: [
                None if first[m.id] in ids["unclear"] else first[m.id] in ids["on"]
                for m in messages
            ]
            for topic, ids in ROOMS[stretch.room].items()
        }
        yield Mix("room", stretch.room, messages, labels)


def measure(
    chats: Iterable[tuple[Mix, Sequence[Placed]]], encoder: SentenceEncoder
) -> Iterator[str]:
    """A room's topics are stated together, as in a digest."""
    counts = []
    for mix, placed in chats:
        topics = list(map(Topic.parse, mix.labels))
        assigned = assign_topics(placed, topics, Meanings(encoder))
        for topic, given in zip(topics, mix.labels.values(), strict=True):
            known = [label is not None for label in given]
            true = np.array(given, bool)[known]
            found = np.array([each.topic == topic.name for each in assigned])[known]
            shares = np.array([true.sum(), found.sum(), (true & found).sum()]) / len(placed)
            counts.append(shares)
            yield f"{mix.source:18} {topic.name:12} true {shares[0]:4.0%}, found {shares[1]:4.0%}"
    true, found, both = np.sum(counts, axis=0)
    yield f"P {both / found:.0%}  R {both / true:.0%}  F1 {2 * both / (true + found):.1%}"
    errors = np.array([100 * (each[1] - each[0]) for each in counts])
    yield f"{len(errors)} shares, off by {abs(errors).mean():.1f} points on average"
    yield f"over ten points too high: {(errors > 10).sum()}; too low: {(errors < -10).sum()}"


def main(data: Path) -> None:
    print(*measure(linked(stretches(data)), SentenceEncoder()), sep="\n")


if __name__ == "__main__":
    typer.run(main)
