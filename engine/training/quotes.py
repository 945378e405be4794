"""Trains the quotation network, on replies that a language model chose to show under titles."""

from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits as cross_entropy

from engine.compiled import Array
from engine.summaries.model import BriefModel
from engine.summaries.network import Inputs, Layers
from engine.summaries.quotes import WORD_SCORES, quote_odds, quote_spans, read_replies
from engine.summaries.replies import replies_to
from engine.summaries.spans import LENGTHS, Spans
from engine.summaries.titles import title_of
from engine.training.labelled_threads import LinkedRoom, labelled_threads, passage_of
from engine.training.passage_network import as_tensors, near_miss_loss, overlaps, train_network

LABELS = Path(__file__).with_name("quote_labels.tsv")
BEST_WEIGHT, PASSAGE_WEIGHT = 0.3, 0.5  # of those losses, beside that of telling replies


class QuoteExample(NamedTuple):
    inputs: Inputs
    spans: Spans
    replies: Array  # the places of the messages that have a span
    telling: Tensor  # of each of those
    best: Array  # the same
    overlap: Array  # of each span with the labelled passage


def train_quotes(rooms: dict[str, LinkedRoom], model: BriefModel) -> dict[str, Array]:
    """`model` needs only its title network."""
    further = {"length": torch.zeros(LENGTHS + 1)}
    return train_network(list(quote_examples(rooms, model)), _loss, WORD_SCORES, further)


def quote_examples(rooms: dict[str, LinkedRoom], model: BriefModel) -> Iterator[QuoteExample]:
    for row, thread, message in labelled_threads(LABELS, rooms):
        title = title_of([message], model)
        replies = replies_to(title, thread, len(thread), rooms[row["room"]].questions)
        words = read_replies(replies, model.tokens)
        if words is None or not len((spans := quote_spans(words)).first):
            continue
        places, firsts = np.unique(words.inputs.places[spans.first], return_index=True)
        numbers = words.columns.message[spans.first[firsts]]
        quoted = [replies.placed[at - 1].message for at in numbers]
        labelled = row["telling"].split()  # the best comes first
        best = np.array([each.id in labelled[:1] for each in quoted])
        overlap = np.zeros(len(spans.first))
        if best.any():
            passage = passage_of(quoted[best.argmax()], row["start"], row["end"])
            overlap = overlaps(words, spans, numbers[best.argmax()], passage)
        telling = torch.tensor([float(each.id in labelled) for each in quoted])
        yield QuoteExample(words.inputs, spans, places, telling, best, overlap)


def _loss(example: QuoteExample, scores: Tensor, layers: Layers) -> Tensor:
    inputs = example.inputs._replace(averaging=torch.from_numpy(example.inputs.averaging))
    telling, merit, reading = quote_odds(scores, inputs, as_tensors(example.spans), layers, torch)
    loss = cross_entropy(telling[example.replies], example.telling, reduction="sum")
    loss = loss / len(example.replies) ** 0.5  # so that long threads do not decide alone
    if example.best.any():
        loss = loss - BEST_WEIGHT * merit[example.replies].log_softmax(0)[example.best].sum()
        own = inputs.places[example.spans.first] == example.replies[example.best.argmax()]
        loss = loss + PASSAGE_WEIGHT * near_miss_loss(reading[own], example.overlap[own], 8)
    summed: Tensor = loss
    return summed
