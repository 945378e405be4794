"""The network of `engine.links.network` in torch, over batches."""

import math
from collections.abc import Collection
from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn.functional import dropout, embedding, relu

from engine.links.features import MESSAGE_PARTS, MESSAGE_WIDTH, PAIR_PARTS, PAIR_WIDTH, columns
from engine.links.network import NetworkWeights
from engine.links.rows import GIST
from engine.text.encoder import WIDTH
from engine.text.kernels import KERNELS
from engine.text.vectors import POSLAN_WIDTH

HIDDEN, JUDGEMENT, SECOND, VERDICT = 64, 32, 96, 48
NEVER = -1e4  # the log-probability of an option that is absent, or not in the shortlist
GIST_SCALE = 4  # the vectors have unit length, so their entries are small
# Often training without the gists keeps the rest able to work alone, as in a new language.
GISTLESS_SHARE = 0.3
THREAD_LOSS = 0.5


class Batch(NamedTuple):
    pairs: Tensor
    message: Tensor
    present: Tensor  # which options exist
    shortlist: Tensor  # the options that the serving linker gave a second look
    kernels: Tensor  # this and the next two have a row for each of those
    together: Tensor
    same_speaker: Tensor
    contents: Tensor  # the vectors of the messages in this batch
    places: Tensor  # each option's row in `contents`


class Network(nn.Module):
    def __init__(self, without: Collection[str] = ()) -> None:
        """`without` names parts whose weights stay zero, to measure what they add."""
        super().__init__()
        threads = "threads" not in without
        pair_parts = [part not in without for part in columns(PAIR_PARTS)]
        second = [True] * 3 * JUDGEMENT + [threads] * JUDGEMENT + [True] * JUDGEMENT
        second += pair_parts + ["kernels" not in without] * KERNELS + [True, threads, True] * 2
        shapes = {
            "gist": (WIDTH + POSLAN_WIDTH, 2 * GIST),
            "pair": (PAIR_WIDTH, HIDDEN),
            "pair_gist": (2 * GIST, HIDDEN),
            "message": (MESSAGE_WIDTH, HIDDEN),
            "message_gist": (GIST, HIDDEN),
            "bias": (HIDDEN,),
            "judgement": (HIDDEN, JUDGEMENT),
            "judgement_bias": (JUDGEMENT,),
            "first_score": (JUDGEMENT,),
            "second": (len(second), SECOND),
            "field": (2 * JUDGEMENT, SECOND),
            "second_bias": (SECOND,),
            "verdict": (SECOND, VERDICT),
            "verdict_bias": (VERDICT,),
            "second_score": (VERDICT,),
        }
        self.free = nn.ParameterDict(
            {name: torch.randn(shape) / math.sqrt(2 * shape[0]) for name, shape in shapes.items()}
        )
        scales = {
            "pair": pair_parts,
            "message": [part not in without for part in columns(MESSAGE_PARTS)],
            "gist": [GIST_SCALE] * WIDTH + [GIST_SCALE * ("poslan" not in without)] * POSLAN_WIDTH,
            "second": second,
        }
        self.scales = {name: torch.tensor(rows).float()[:, None] for name, rows in scales.items()}

    def weights(self) -> dict[str, Tensor]:
        return {
            name: weight * self.scales[name] if name in self.scales else weight
            for name, weight in self.free.items()
        }

    def export(self) -> NetworkWeights:
        return NetworkWeights(**{n: w.detach().numpy().copy() for n, w in self.weights().items()})

    def forward(self, batch: Batch) -> tuple[Tensor, Tensor]:
        """The log-probability of each option after the first stage, and after the second."""
        weights = self.weights()
        judged, log_first = self._first_stage(batch, weights)
        first = log_first.detach().clamp(min=-20).exp() * batch.present
        return log_first, _second_stage(batch, judged, first, weights)

    def _first_stage(self, batch: Batch, w: dict[str, Tensor]) -> tuple[Tensor, Tensor]:
        present, contents = batch.present, batch.contents
        contents = contents * dropout(torch.ones(contents.shape[1]), 0.2, self.training)
        gists = embedding(batch.places, contents @ w["gist"])
        shares = present / (present.sum(1, keepdim=True) + 4)
        gists = gists - shares[:, None] @ gists
        if self.training:
            gists = gists * (torch.rand(len(gists), 1, 1) > GISTLESS_SHARE)
        as_reply, as_parent = gists[:, :1, :GIST], gists[..., GIST:]
        matched = torch.cat([as_parent, as_parent * as_reply], -1)
        shared = batch.message[:, None] @ w["message"] + as_reply @ w["message_gist"] + w["bias"]
        hidden = relu(batch.pairs @ w["pair"] + matched @ w["pair_gist"] + shared)
        judged = relu(hidden @ w["judgement"] + w["judgement_bias"])
        return judged, (judged @ w["first_score"]).masked_fill(~present, NEVER).log_softmax(-1)


def _second_stage(batch: Batch, judged: Tensor, first: Tensor, w: dict[str, Tensor]) -> Tensor:
    listed, counts = batch.shortlist, batch.present.sum(1, keepdim=True)
    thread, person = batch.together * first[:, None], batch.same_speaker * first[:, None]
    masses = torch.stack([first.gather(1, listed), thread.sum(-1), person.sum(-1)], -1)
    seen = [
        _rows(judged, listed),
        _rows(judged, (listed - 1).clamp(min=0)),
        _rows(judged, torch.minimum(listed + 1, counts - 1)),
        (thread / (masses[..., 1:2] + 0.01)) @ judged,
        (person / (masses[..., 2:] + 0.01)) @ judged,
        _rows(batch.pairs, listed),
        batch.kernels,
        masses,
        (masses + 1e-4).log() / 4,
    ]
    field = torch.cat([first[:, None] @ judged, judged[:, :1]], -1)
    hidden = relu(torch.cat(seen, -1) @ w["second"] + (field @ w["field"] + w["second_bias"]))
    scores = relu(hidden @ w["verdict"] + w["verdict_bias"]) @ w["second_score"]
    scores = scores.masked_fill(torch.arange(listed.shape[1]) >= counts, NEVER).log_softmax(-1)
    return torch.full_like(first, NEVER).scatter_reduce(1, listed, scores, "amax")


def _rows(matrices: Tensor, rows: Tensor) -> Tensor:
    starts = torch.arange(len(matrices))[:, None] * matrices.shape[1]
    return embedding(starts + rows, matrices.flatten(0, 1))


def loss(first: Tensor, second: Tensor, targets: Tensor, in_thread: Tensor) -> Tensor:
    listed = second > NEVER / 2
    links = -(targets * (0.5 * first + second * listed)).sum(1)
    right_thread = second.masked_fill(~in_thread, NEVER).logsumexp(1)
    return (links - THREAD_LOSS * right_thread * (in_thread & listed).any(1)).mean()
