"""The network of `engine.links.review.network` in torch, over batches of windows, and its loss."""

import math

import torch
from torch import Tensor, nn
from torch.nn.functional import dropout, embedding, pad, relu

from engine.links.review.features import MESSAGE_WIDTH, NEIGHBOURS, PAIR_WIDTH
from engine.links.review.network import CHANCE_FLOOR, FIRST_PASS_WEIGHT, ReviewWeights
from engine.training.network import NEVER
from engine.training.review_examples import Windows

STATE, HIDDEN, VERDICT = 48, 48, 32
DROPOUT = 0.3


class ReviewNetwork(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        shapes = {
            "message": (MESSAGE_WIDTH, STATE),
            "message_bias": (STATE,),
            "pair": (PAIR_WIDTH, HIDDEN),
            "pair_bias": (HIDDEN,),
            "context": ((3 + NEIGHBOURS) * STATE + 2 * HIDDEN, STATE),
            "context_bias": (STATE,),
            "revision": (STATE, STATE),
            "as_reply": (STATE, HIDDEN),
            "as_parent": (STATE, HIDDEN),
            "as_opener": (STATE, HIDDEN),
            "verdict": (HIDDEN, VERDICT),
            "verdict_bias": (VERDICT,),
            "score": (VERDICT,),
        }
        self.free = nn.ParameterDict(
            {name: torch.randn(shape) / math.sqrt(3 * shape[0]) for name, shape in shapes.items()}
        )

    def export(self) -> ReviewWeights:
        return ReviewWeights(**{n: w.detach().numpy().copy() for n, w in self.free.items()})

    def forward(self, windows: Windows) -> Tensor:
        """The log-probability of each option."""
        w, targets = self.free, windows.targets
        states = relu(windows.message_matrix.float() @ w["message"] + w["message_bias"])
        pairs = windows.pair_matrix.float() @ w["pair"] + w["pair_bias"]
        context = dropout(_context(windows, states, pairs), DROPOUT, self.training)
        states = states + relu(context @ w["context"] + w["context_bias"]) @ w["revision"]
        as_parent = _rows(states @ w["as_parent"], targets)
        as_parent[:, :, 0] = states @ w["as_opener"]
        hidden = relu(pairs + (states @ w["as_reply"])[:, :, None] + as_parent)
        scores: Tensor = relu(hidden @ w["verdict"] + w["verdict_bias"]) @ w["score"]
        scores = scores + FIRST_PASS_WEIGHT * (windows.chances + CHANCE_FLOOR).log()
        return scores.masked_fill(~windows.present, NEVER).log_softmax(-1)


def _context(windows: Windows, states: Tensor, pairs: Tensor) -> Tensor:
    judged = relu(pairs) * windows.chances[..., None]
    replies = 1 + _sum_by_target(windows.chances[..., None], windows.targets)
    seen = [
        states,
        _rows(states, windows.neighbours).flatten(2),
        windows.below.float() @ states,
        windows.above.float() @ states,
        judged.sum(2),
        _sum_by_target(judged, windows.targets) / replies.sqrt(),
    ]
    return torch.cat(seen, -1)


def _rows(states: Tensor, rows: Tensor) -> Tensor:
    """The states of those rows in each window; zeros for row -1."""
    return embedding(_padded(rows), pad(states, (0, 0, 1, 0)).flatten(0, 1))


def _sum_by_target(values: Tensor, targets: Tensor) -> Tensor:
    """For each row, the sum over the options that point at it."""
    count, size, _, width = values.shape
    sums = torch.zeros(count * (size + 1), width)
    sums = sums.index_add(0, _padded(targets).flatten(), values.flatten(0, 2))
    return sums.view(count, size + 1, width)[:, 1:]


def _padded(rows: Tensor) -> Tensor:
    """Places in the windows laid end to end, each with a spare row in front for -1."""
    return rows + 1 + torch.arange(len(rows))[:, None, None] * (rows.shape[1] + 1)


def review_loss(log_chances: Tensor, windows: Windows) -> Tensor:
    """For the right parent among the candidates, and for any option in the right conversation."""
    parents = -(windows.parents * log_chances[..., 1:].log_softmax(-1)).sum()
    threads = -log_chances.masked_fill(~windows.in_thread, NEVER).logsumexp(-1)
    return (parents + (windows.weights * threads).sum()) / threads.numel()
