"""Trains the networks that tell stated topics, on the openly licensed mixes.

python benchmarks/topic_fit.py DATA_FOLDER engine/weights/topics.safetensors
"""

import random
import warnings
from collections import Counter
from collections.abc import Iterable, Sequence
from pathlib import Path

import numpy as np
import typer
from safetensors.numpy import save_file
from sklearn.exceptions import ConvergenceWarning
from sklearn.neural_network import MLPClassifier
from topic_mixes import Mix, linked, mixes

from engine.compiled import Array
from engine.links.threads import Placed
from engine.text.sentences import SentenceEncoder
from engine.topics.assignment import read_messages
from engine.topics.context import context_features
from engine.topics.likeness import Background, Description
from engine.topics.meanings import Meanings
from engine.topics.neighbours import Neighbours
from engine.topics.network import ALONE, CONTEXT, ROUNDS, Layers, log_odds
from engine.topics.topic import Topic

# Each kind's part in the training. Close subjects teach that a room's own talk is not all on topic.
KINDS = {
    "questions": 1.3,
    "conversations": 0.4,
    "subjects": 1,
    "close subjects": 2.5,
    "absent": 0.3,
}
SHORT_WEIGHT = 0.25  # of a mix's excerpt, which stands for a quiet day
LEANING = 0.4  # added to the last log odds, which puts the best F1 at a score of a half
MEMBERS, UNITS, SAMPLE, EPOCHS = 4, 16, 80_000, 15


class Example:
    def __init__(self, mix: Mix, placed: Sequence[Placed], part: slice, meanings: Meanings) -> None:
        self.kind, self.placed = mix.kind, placed[part]
        self.weight = KINDS[mix.kind] * (SHORT_WEIGHT if part.stop else 1)
        vectors, terms, self.weights, chatter = read_messages(self.placed, meanings)
        self.rows = np.flatnonzero(self.weights)
        self.labels = np.array(list(mix.labels.values()), float).T[part]  # None becomes NaN
        self.labels[chatter] = np.nan
        if len(rows := self.rows):
            topics = [Description(Topic.parse(each), meanings) for each in mix.labels]
            centre, read = Background.load(meanings).centre, [terms[row] for row in rows]
            self.near = Neighbours(vectors[rows], read, self.weights[rows], topics, centre)

    def in_context(self, odds: Array) -> Array:
        spread = np.zeros(self.labels.shape, np.float32)
        spread[self.rows] = odds
        return context_features(self.placed, spread, self.weights)


def fit(chats: Iterable[tuple[Mix, Sequence[Placed]]], encoder: SentenceEncoder) -> Layers:
    """Each stage is trained on what the stages before it say."""
    chance, examples = random.Random(0), []
    for mix, placed in chats:
        meanings, start = Meanings(encoder), chance.randrange(max(1, len(placed) - 40))
        for part in (slice(None), slice(start, start + chance.randint(4, 40))):
            examples.append(Example(mix, placed, part, meanings))
    examples = [each for each in examples if len(each.rows)]
    layers: Layers = {}

    def stage(name: str, features: list[Array]) -> list[Array]:
        labels = [each.labels if name == CONTEXT else each.labels[each.rows] for each in examples]
        layers.update(_train(name, examples, features, labels))
        return [log_odds(layers, name, each) for each in features]

    odds = first = stage(ALONE, [each.near.alone for each in examples])
    for name in ROUNDS:
        both = zip(examples, first, odds, strict=True)
        odds = stage(name, [each.near.features(*known) for each, *known in both])
    stage(CONTEXT, [each.in_context(known) for each, known in zip(examples, odds, strict=True)])
    layers[f"{CONTEXT}.output"][-1] += LEANING
    return layers


def _train(
    name: str, examples: Sequence[Example], features: Sequence[Array], labels: Sequence[Array]
) -> Layers:
    """Several networks side by side, which average their log odds as one wider network."""
    counts = Counter(each.kind for each in examples)
    x = np.vstack([each.reshape(-1, each.shape[-1]) for each in features])
    y = np.concatenate([each.ravel() for each in labels])
    sizes = [each.size for each in labels]
    weights = np.repeat([each.weight / counts[each.kind] for each in examples], sizes)
    weights *= ~np.isnan(y) / np.repeat(sizes, sizes)
    networks = []
    for seed in range(MEMBERS):
        rows = np.random.default_rng(seed).choice(len(y), SAMPLE, p=weights / weights.sum())
        network = MLPClassifier(
            (UNITS,), "tanh", alpha=0.01, batch_size=500, learning_rate_init=0.01,
            max_iter=EPOCHS, random_state=seed,
        )  # fmt: skip
        with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
            networks.append(network.fit(x[rows], y[rows]))
    hidden = np.hstack([np.vstack([each.coefs_[0], each.intercepts_[0]]) for each in networks])
    bias = sum(each.intercepts_[1] for each in networks)
    output = np.concatenate([*(each.coefs_[1][:, 0] for each in networks), bias]) / MEMBERS
    return {f"{name}.hidden": np.float32(hidden), f"{name}.output": np.float32(output)}


def main(data: Path, output: Path) -> None:
    save_file(fit(linked(mixes(data, "fit")), SentenceEncoder()), output)


if __name__ == "__main__":
    typer.run(main)
