"""Trains a copy of the network in `engine/summaries/network.py` on one task's examples."""

import random
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Protocol, TypeVar

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import dropout

from engine.compiled import Array
from engine.summaries.network import DILATIONS, Inputs, Layers, word_scores
from engine.summaries.spans import Spans
from engine.summaries.thread_words import ThreadWords, stems
from engine.text.encoder import WIDTH
from engine.training.learner import Learner, use_one_thread

HIDDEN = 48
EPOCHS, BATCH, AVERAGING = 4, 16, 0.01
SLOWING = 0.3  # of the learner's usual steps, which overfit so few examples
VECTOR_SCALE = 6  # unit vectors would count for too little beside the other features
# The shares that are hidden at each step. Without whole words, the network must also learn to read
# form alone, which carries over to other subjects and languages.
HIDDEN_UNITS, HIDDEN_DIMENSIONS, HIDDEN_WORDS = 0.25, 0.5, 0.3
LEAST_SPREAD = 0.3  # or a rare feature would be blown up


class Example(Protocol):
    @property
    def inputs(self) -> Inputs: ...


_Example = TypeVar("_Example", bound=Example)


def train_network(
    examples: Sequence[_Example],
    loss_of: Callable[[_Example, Tensor, Layers], Tensor],
    scores: int,
    further: Mapping[str, Tensor],
) -> dict[str, Array]:
    """`loss_of` gets that many `scores` for each word. `further` holds the task's own weights."""
    use_one_thread(seed=0)
    features = np.vstack([each.inputs.features for each in examples])
    fixed = {"mean": features.mean(axis=0), "spread": features.std(axis=0).clip(LEAST_SPREAD)}
    learner = Learner(_untrained(features.shape[1], scores, further), AVERAGING, SLOWING)
    layers = {**learner.network, **{name: torch.tensor(each) for name, each in fixed.items()}}
    shuffling = random.Random(0)
    order = [each for _ in range(EPOCHS) for each in shuffling.sample(examples, len(examples))]
    for start in range(0, len(order), BATCH):
        batch = order[start : start + BATCH]
        losses = [loss_of(each, _noisy_scores(each.inputs, layers), layers) for each in batch]
        learner.learn(torch.stack(losses).mean(), start / len(order))
    learnt = {name: each.detach().numpy() for name, each in learner.averaged.items()}
    return learnt | fixed | {"vectors": learnt["vectors"] * VECTOR_SCALE}


def as_tensors(spans: Spans) -> Spans:
    return Spans(*map(torch.tensor, spans))


def overlaps(words: ThreadWords, spans: Spans, message: int, passage: str) -> Array:
    """The F1 of each span's words against a labelled passage of one message."""
    text, wanted = words.columns.text, passage.split()
    near = words.columns.message == message
    # The passage lies where a run of its length holds most of its words.
    found = near * [each in wanted or bool(stems(each) & stems(passage)) for each in text]
    size = max(1, min(len(wanted), int(near.sum())))
    start = np.convolve(found * 1, np.ones(size), "valid").argmax()
    inside = near & (np.arange(len(text)) >= start) & (np.arange(len(text)) < start + size)
    return np.asarray(2 * spans.sums(inside * 1) / (spans.last - spans.first + 1 + size))


def near_miss_loss(odds: Tensor, overlap: Array, sharpness: float) -> Tensor:
    """Cross-entropy over spans, in which one that overlaps the label earns part of the credit."""
    credit = torch.tensor(sharpness * (overlap - overlap.max()), dtype=torch.float32)
    return -(odds.log_softmax(0) + credit).logsumexp(0)


def _untrained(features: int, scores: int, further: Mapping[str, Tensor]) -> nn.ParameterDict:
    windows = [*(f"window{each}" for each in DILATIONS), "last"]
    shapes = {
        "features": (features, HIDDEN),
        "vectors": (WIDTH, HIDDEN),
        "message": (HIDDEN, HIDDEN),
        "thread": (HIDDEN, HIDDEN),
        "scores": (HIDDEN, scores),
        **dict.fromkeys(windows, (3 * HIDDEN, HIDDEN)),
    }
    return nn.ParameterDict(
        {
            **{name: torch.randn(shape) / (3 * shape[0]) ** 0.5 for name, shape in shapes.items()},
            **{f"{name}_bias": torch.zeros(HIDDEN) for name in windows},
            "scores_bias": torch.tensor([-1.5, *[0] * (scores - 1)]),  # the first is seldom true
            **further,
        }
    )


def _noisy_scores(inputs: Inputs, layers: Layers) -> Tensor:
    tensors = Inputs(*map(torch.from_numpy, inputs))
    kept = torch.rand(len(tensors.vectors), 1) > HIDDEN_WORDS
    # One mask for the whole thread is as good as one for each word, and far quicker.
    dimensions = dropout(torch.full((WIDTH,), float(VECTOR_SCALE)), HIDDEN_DIMENSIONS)
    noisy = tensors._replace(vectors=tensors.vectors * kept * dimensions)
    scores: Tensor = word_scores(noisy, layers, torch, partial(dropout, p=HIDDEN_UNITS))
    return scores
