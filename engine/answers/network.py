"""The small networks that judge a possible question and its possible answers.

They use only what numpy arrays and torch tensors have in common, so training runs the same code.
Each layer is a stack of matrices, one for each member of an ensemble, and every result has a
first axis for the members.
"""

import math
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

Layers = Mapping[str, Any]
NO_ANSWER = -2.0  # the log odds that a reply must beat to hold the network's attention
_MOST_LOG_ODDS = 20


class Judgement(NamedTuple):
    """Log odds."""

    real: Any  # that the message is a real question
    unanswered: Any  # that it has no answer, if it is one
    answers: Any  # that each reply answers it, if it is one


def judge_arrival(layers: Layers, arrival: Any) -> Any:
    """The log odds that each message is a real question, from its features on arrival."""
    hidden = _apply(layers, "arrival", arrival).clip(0)
    return _apply(layers, "asks", hidden)[..., 0]


def judge(
    layers: Layers,
    question: Any,
    replies: Any,
    present: Any,
    dropout: Callable[[Any], Any] = lambda values: values,
) -> Judgement:
    """Score each reply, and then the question in the light of its likeliest answers."""
    asked = dropout(_apply(layers, "question", question).clip(0))
    grid = (len(asked), *present.shape, -1)
    own = _apply(layers, "reply", replies.reshape(-1, replies.shape[-1])).reshape(grid)
    pairs = (own + _apply(layers, "context", asked)[:, :, None]).clip(0)
    pairs = _apply(layers, "pair", pairs.reshape(len(asked), -1, pairs.shape[-1])).clip(0)
    answers = _apply(layers, "answers", pairs).reshape(grid[:-1])
    answers = answers.clip(-_MOST_LOG_ODDS, _MOST_LOG_ODDS) * present - _MOST_LOG_ODDS * ~present
    odds = math.e**answers
    attention = odds / (odds.sum(-1) + math.exp(NO_ANSWER))[..., None]
    best = dropout((attention[..., None] * pairs.reshape(grid)).sum(-2))
    hidden = (_apply(layers, "alone", asked) + _apply(layers, "best", best)).clip(0)
    verdicts = _apply(layers, "verdicts", dropout(hidden))
    return Judgement(verdicts[..., 0], verdicts[..., 1], answers)


def _apply(layers: Layers, name: str, values: Any) -> Any:
    return values @ layers[name] + layers[f"{name}_bias"]
