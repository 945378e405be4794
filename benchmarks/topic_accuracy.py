"""How well stated topics are told with no labels, on the mixes of `topic_mixes.py`.

python benchmarks/topic_accuracy.py DATA_FOLDER [--split dev] [--labels-csv OUT.csv]
"""

import csv
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

import numpy as np
import typer
from sklearn.metrics import precision_recall_fscore_support
from topic_mixes import Mix, broad_mixes, linked, mixes

from engine.compiled import Array
from engine.links.threads import Placed
from engine.text.sentences import SentenceEncoder
from engine.topics.assignment import assign_topics
from engine.topics.meanings import Meanings
from engine.topics.topic import Topic


def measure(
    chats: Iterable[tuple[Mix, Sequence[Placed]]], encoder: SentenceEncoder, limit: int = 0
) -> Iterator[str]:
    """Mixes are averaged. Real stretches are pooled, since most lack any one subject."""
    figures, subjects, absent = defaultdict(list), [], defaultdict(list)
    for mix, placed in chats:
        meanings = Meanings(encoder, limit or None)
        if mix.kind == "absent":
            absent["any of three absent topics"].append(_found(placed, mix.labels, meanings).mean())
            continue
        for topic, given in mix.labels.items():
            known = [label is not None for label in given]
            labels, found = np.array(given, bool)[known], _found(placed, [topic], meanings)[known]
            if "subjects" in mix.kind:
                subjects.append((labels, found))
                continue
            if not labels.any():
                absent["a topic whose source is left out"].append(found.mean())
                continue
            name = f"{mix.kind}, {'Ubuntu' if mix.source == 'ubuntu' else 'others'}"
            for key in (f"{name}, all", f"{name}, {round(labels.mean() * 20) * 5}% on topic"):
                figures[key].append(_scores(labels, found))
    figures["subjects within a room"] = [_scores(*np.hstack(subjects))]
    for name, scores in sorted(figures.items()):
        yield "{:40} P {:.0f}  R {:.0f}  F1 {:.1f}".format(name, *np.mean(scores, axis=0))
    for name, shares in absent.items():
        yield f"taken for {name}: mean {np.mean(shares):.1%}, most {max(shares):.1%}"


def _found(placed: Sequence[Placed], topics: Iterable[str], meanings: Meanings) -> Array:
    assigned = assign_topics(placed, list(map(Topic.parse, topics)), meanings)
    return np.array([each.topic is not None for each in assigned])


def _scores(labels: Array, found: Array) -> Array:
    scores = precision_recall_fscore_support(labels, found, average="binary", zero_division=0)
    return np.asarray(100 * np.array(scores[:3]))


def main(data: Path, split: str = "report", labels_csv: Path | None = None, limit: int = 0) -> None:
    """`--limit` encodes only so many messages of each mix, as a digest does after a flood."""
    chats = list(mixes(data, split))
    if labels_csv:
        mix = [each for each in chats if each.kind == "questions"][3]
        labels = next(iter(mix.labels.values()))
        rows = [(m.text, int(bool(on))) for m, on in zip(mix.messages, labels, strict=True)]
        with labels_csv.open("w", newline="") as file:
            csv.writer(file).writerows([("text", "label"), *rows])
        return
    chats += broad_mixes(data, split)
    print(*measure(linked(chats), SentenceEncoder(), limit), sep="\n")


if __name__ == "__main__":
    typer.run(main)
