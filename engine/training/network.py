"""The network of `engine.links.network` in torch, over batches."""

import math
from collections.abc import Collection
from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn.functional import dropout, relu

from engine.links.network import NetworkWeights
from engine.links.rows import GIST
from engine.links.scene import MESSAGE_PARTS, MESSAGE_WIDTH, PAIR_PARTS, PAIR_WIDTH, columns
from engine.text.encoder import WIDTH
from engine.text.vectors import POSLAN_WIDTH

HIDDEN, JUDGEMENT, SECOND, VERDICT = 96, 48, 64, 32
GIST_SCALE = 4  # the vectors have unit length, so their entries are small
# Often training without the gists keeps the rest able to work alone, as in a new language.
GISTLESS_SHARE = 0.3


class Batch(NamedTuple):
    pairs: Tensor
    message: Tensor
    together: Tensor
    present: Tensor  # which options exist
    contents: Tensor  # the vectors of the messages in this batch
    places: Tensor  # each option's row in `contents`


class Network(nn.Module):
    def __init__(self, without: Collection[str] = ()) -> None:
        """`without` names parts whose weights stay zero, to measure what they add."""
        super().__init__()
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
            "own": (JUDGEMENT, SECOND),
            "thread": (JUDGEMENT, SECOND),
            "standing": (4, SECOND),
            "field": (2 * JUDGEMENT, SECOND),
            "second_bias": (SECOND,),
            "verdict": (SECOND, VERDICT),
            "verdict_bias": (VERDICT,),
            "second_score": (VERDICT,),
        }
        self.free = nn.ParameterDict(
            {name: torch.randn(shape) / math.sqrt(2 * shape[0]) for name, shape in shapes.items()}
        )
        threads = "threads" not in without
        scales = {
            "pair": [part not in without for part in columns(PAIR_PARTS)],
            "message": [part not in without for part in columns(MESSAGE_PARTS)],
            "gist": [GIST_SCALE] * WIDTH + [GIST_SCALE * ("poslan" not in without)] * POSLAN_WIDTH,
            "thread": [threads] * JUDGEMENT,
            "standing": [True, threads, True, threads],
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
        w, present = self.weights(), batch.present
        absent = torch.where(present, 0.0, -1e4)
        projected = dropout(batch.contents, 0.2, self.training) @ w["gist"]
        gists = nn.functional.embedding(batch.places, projected)
        shares = present / (present.sum(1, keepdim=True) + 4)
        gists = gists - shares[:, None] @ gists
        if self.training:
            gists = gists * (torch.rand(len(gists), 1, 1) > GISTLESS_SHARE)
        as_reply, as_parent = gists[:, :1, :GIST], gists[..., GIST:]
        matched = torch.cat([as_parent, as_parent * as_reply], -1)
        shared = batch.message[:, None] @ w["message"] + as_reply @ w["message_gist"] + w["bias"]
        hidden = relu(batch.pairs @ w["pair"] + matched @ w["pair_gist"] + shared)
        judged = relu(hidden @ w["judgement"] + w["judgement_bias"])
        log_first = (judged @ w["first_score"] + absent).log_softmax(-1)

        first = log_first.detach().clamp(min=-20).exp() * present
        attention = batch.together * first[:, None]
        mass = attention.sum(-1)
        chances = torch.stack([first, mass], -1)
        standing = torch.cat([chances, (chances + 1e-4).log() / 4], -1)
        thread = (attention / (mass[..., None] + 0.01)) @ judged
        field = torch.cat([first[:, None] @ judged, judged[:, :1]], -1)
        own = torch.cat([judged, thread, standing], -1)
        hidden = own @ torch.cat([w["own"], w["thread"], w["standing"]])
        hidden = relu(hidden + (field @ w["field"] + w["second_bias"]))
        verdict = relu(hidden @ w["verdict"] + w["verdict_bias"])
        return log_first, (verdict @ w["second_score"] + absent).log_softmax(-1)
