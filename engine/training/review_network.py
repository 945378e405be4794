"""The network of `engine.links.review.network` in torch, over batches of windows, and its loss."""

import math

import torch
from torch import Tensor, nn
from torch.nn.functional import binary_cross_entropy, dropout, embedding, pad, relu

from engine.links.review.network import CHANCE_FLOOR, FIRST_PASS_WEIGHT, ReviewWeights
from engine.links.review.scene import MESSAGE_WIDTH, NEIGHBOURS, PAIR_WIDTH
from engine.training.network import NEVER
from engine.training.review_examples import Windows

STATE, HIDDEN, VERDICT = 48, 48, 32
DROPOUT = 0.2
PAIR_LOSS = 0.5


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
        scores = relu(hidden @ w["verdict"] + w["verdict_bias"]) @ w["score"]
        scores = scores + FIRST_PASS_WEIGHT * (windows.chances + CHANCE_FLOOR).log()
        return scores.masked_fill(~windows.present, NEVER).log_softmax(-1)


def _context(windows: Windows, states: Tensor, pairs: Tensor) -> Tensor:
    judged = relu(pairs) * windows.chances[..., None]
    count, size, _, width = judged.shape
    downward = torch.zeros(count * (size + 1), width)
    downward = downward.index_add(0, _padded(windows.targets).flatten(), judged.flatten(0, 2))
    replies = 1 + _link_matrix(windows.targets, windows.chances).sum(1)
    seen = [
        states,
        _rows(states, windows.neighbours).flatten(2),
        windows.below.float() @ states,
        windows.above.float() @ states,
        judged.sum(2),
        downward.view(count, size + 1, width)[:, 1:] / replies[..., None].sqrt(),
    ]
    return torch.cat(seen, -1)


def _rows(states: Tensor, rows: Tensor) -> Tensor:
    """The states of those rows in each window; zeros for row -1."""
    return embedding(_padded(rows), pad(states, (0, 0, 1, 0)).flatten(0, 1))


def _padded(rows: Tensor) -> Tensor:
    """Places in the windows laid end to end, each with a spare row in front for -1."""
    return rows + 1 + torch.arange(len(rows))[:, None, None] * (rows.shape[1] + 1)


def _link_matrix(targets: Tensor, chances: Tensor) -> Tensor:
    count, size, _ = targets.shape
    return torch.zeros(count, size, size + 1).scatter_add(2, targets + 1, chances)[..., 1:]


def same_thread(targets: Tensor, chances: Tensor) -> Tensor:
    """`engine.links.review.soft_threads.same_thread` in closed form, so that it has a gradient.

    Two rows are in one thread when their chains of parents meet. With `ancestors` the chance that
    one row is in another's chain, that is a weighted sum over the rows where they may first meet.
    The weights follow from every row being in one thread with itself.
    """

    def solve(matrix: Tensor, right: Tensor) -> Tensor:
        solution: Tensor = torch.linalg.solve_triangular(matrix, right, upper=False)
        return solution

    links = _link_matrix(targets, chances)
    identity = torch.eye(links.shape[1]).expand_as(links)
    ancestors = solve(identity - links, identity)
    weights = solve(ancestors * ancestors, torch.ones_like(links[..., :1]))
    return (ancestors * weights.mT) @ ancestors.mT


def review_loss(log_chances: Tensor, windows: Windows) -> Tensor:
    """For the right parent, for any parent in the right conversation, and for every pair."""
    candidates = log_chances[..., 1:].log_softmax(-1)
    parents = -(windows.parents * candidates).sum(-1)
    threads = -log_chances.masked_fill(~windows.in_thread, NEVER).logsumexp(-1)
    chances = log_chances.clamp(min=-14).exp() * windows.present
    together = same_thread(windows.targets, chances).clamp(0, 1) * 0.998 + 0.001
    numbers, labelled = windows.conversations, windows.conversations >= 0
    same = (numbers[:, :, None] == numbers[:, None]).float()
    # As in B-cubed, each message counts alike, however large its conversation is.
    weights = (labelled / (same.sum(-1) + 3))[:, :, None] * labelled[:, None]
    pairs = binary_cross_entropy(together, same, weights, reduction="sum")
    return (parents.sum() + (windows.weights * threads).sum() + PAIR_LOSS * pairs) / labelled.sum()
