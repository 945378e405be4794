"""Trains the networks that tell stated topics, on the openly licensed mixes.

python benchmarks/topic_fit.py DATA_FOLDER engine/weights/topics.safetensors
"""

import random
import warnings
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
import typer
from safetensors.numpy import save_file
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LogisticRegression
from sklearn.neural_network import MLPClassifier
from topic_mixes import Mix, broad_mixes, linked, mixes, scattered

from engine.compiled import Array
from engine.links.threads import Placed, place
from engine.messages import Link
from engine.text.sentences import SentenceEncoder
from engine.topics.likeness import Description
from engine.topics.meanings import Meanings
from engine.topics.network import ALONE, ROUNDS, Layers, log_odds
from engine.topics.reading import read_messages
from engine.topics.topic import Topic
from engine.topics.window import Window

# Each kind's part in the training. Close subjects teach that a room's own talk is not all on topic.
# A room's whole field is left out: it teaches the networks to take the room for any close subject.
KINDS = {
    "questions": 1,
    "conversations": 1,
    "turns": 0.4,
    "subjects": 0.8,
    "close subjects": 2.5,
    "scattered subjects": 0.4,
    "absent": 0.6,
}
DESCRIPTIONS = 4  # of a source, in one mix
SHORT_WEIGHT = 0.4  # of a mix's excerpt, which stands for a quiet day
EMPTY_WEIGHT = 2.5  # of a mix that has nothing from the topic's source
FLOODED = 0.25  # the share of mixes of which the encoder reads only a part
UNLINKED = 0.3  # the share of shuffled mixes without even guessed links, as labelled messages come
RARE_WEIGHT = 2.0  # of a message on a subject, which would otherwise get too small a share
LEANING = 0.4  # added to the last log odds; more gives a better F1, and more shares too high
MEMBERS, UNITS, SAMPLE, EPOCHS = 4, 32, 300_000, 8
DECAY = 0.35  # with less, the networks learn the training topics by heart


class Example(NamedTuple):
    window: Window
    labels: Array  # NaN where there is none
    kind: str
    weight: float


def examples_of(
    chats: Iterable[tuple[Mix, Sequence[Placed]]], encoder: SentenceEncoder
) -> Iterator[Example]:
    chance = random.Random(0)
    for mix, placed in chats:
        if mix.kind not in KINDS:
            continue
        stated = list(mix.labels)
        by_source = mix.kind in ("questions", "conversations", "turns")
        if by_source:
            stated = chance.sample(stated, min(DESCRIPTIONS, len(stated)))
        if mix.kind in ("questions", "scattered subjects") and chance.random() < UNLINKED:
            placed = list(place(((m, Link.unguessed(m)) for m in mix.messages), 1))
        meanings = Meanings(encoder)
        topics = [Description(Topic.parse(each), meanings) for each in stated]
        whole = read_messages(placed, meanings)
        labels = np.array([mix.labels[each] for each in stated], float).T  # None becomes NaN
        labels[whole.chatter] = np.nan
        start = chance.randrange(max(1, len(placed) - 40))
        excerpt = slice(start, start + chance.randint(3, 40))
        full = EMPTY_WEIGHT if by_source and not np.nansum(labels) else 1.0
        for rows, weight in ((slice(None), full), (excerpt, SHORT_WEIGHT)):
            reading = whole.part(rows)
            if chance.random() < FLOODED:
                limit = round(len(reading.placed) * chance.uniform(0, 0.6))
                reading = read_messages(reading.placed, Meanings(encoder, limit))
            yield Example(Window(reading, topics, encoder.table), labels[rows], mix.kind, weight)


def fit(examples: Sequence[Example]) -> Layers:
    """Each stage is trained on what the stages before it say."""
    counts = Counter(each.kind for each in examples)
    labels = np.concatenate([each.labels.ravel() for each in examples])
    sizes = [each.labels.size for each in examples]
    shares = [each.weight * KINDS[each.kind] / counts[each.kind] for each in examples]
    weights = np.repeat(np.divide(shares, sizes), sizes) * ~np.isnan(labels)
    subjects = np.repeat(["subjects" in each.kind for each in examples], sizes)
    weights[subjects & (labels == 1)] *= RARE_WEIGHT
    layers: Layers = {}

    def stage(name: str, features: list[Array]) -> list[Array]:
        rows = np.vstack([each.reshape(-1, each.shape[-1]) for each in features])
        layers[f"{name}.hidden"], layers[f"{name}.output"] = _train(rows, labels, weights)
        return [log_odds(layers, name, each) for each in features]

    odds = first = stage(ALONE, [each.window.alone for each in examples])
    for name in ROUNDS:
        so_far = zip(examples, first, odds, strict=True)
        odds = stage(name, [each.window.features(*known) for each, *known in so_far])
    layers[f"{ROUNDS[-1]}.output"][-1] += LEANING
    return layers


def _train(x: Array, y: Array, weights: Array) -> tuple[Array, Array]:
    """Several networks side by side. One output is then fitted to all, which calibrates them."""
    chance, mean, members = np.random.default_rng(0), x.mean(axis=0), []
    samples = chance.choice(len(y), (MEMBERS, SAMPLE), p=weights / weights.sum())
    for seed, rows in enumerate(samples):
        network = MLPClassifier(
            (UNITS,), "tanh", alpha=DECAY, batch_size=1000, learning_rate_init=0.01,
            max_iter=EPOCHS, random_state=seed,
        )  # fmt: skip
        with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
            network.fit(x[rows] - mean, y[rows])
        inner = network.coefs_[0]
        members.append(np.vstack([inner, network.intercepts_[0] - mean @ inner]))
    hidden, rows = np.hstack(members), samples.ravel()
    output = LogisticRegression(C=0.005, solver="newton-cholesky")
    output.fit(np.tanh(x[rows] @ hidden[:-1] + hidden[-1]), y[rows])
    return hidden.astype("f4"), np.append(output.coef_[0], output.intercept_).astype("f4")


def main(data: Path, output: Path) -> None:
    chats = [*mixes(data, "fit"), *broad_mixes(data, "fit")]
    chats += [scattered(each) for each in chats if each.kind == "close subjects"]
    save_file(fit(list(examples_of(linked(chats), SentenceEncoder()))), output)


if __name__ == "__main__":
    typer.run(main)
