"""Trains POSLAN's LSTM without labels: a post must pick out its own context window."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from engine.text.encoder import WIDTH, TokenTable
from engine.text.vectors import POSLAN_CONTEXT, POSLAN_TOKENS, POSLAN_WIDTH, PoslanWeights

TOKEN_SCALE = 30  # brings the table's entries to about unit size
RUN, RUNS_PER_BATCH = 64, 6  # consecutive posts, so that most rivals are from the same chat
SHARPNESS = 10


class Poslan(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.narrow = nn.Linear(WIDTH, 64, bias=False)
        self.lstm = nn.LSTM(64, POSLAN_WIDTH, batch_first=True)
        self.post = nn.Linear(POSLAN_WIDTH, POSLAN_WIDTH, bias=False)
        self.cue = nn.Linear(POSLAN_WIDTH, POSLAN_WIDTH, bias=False)
        nn.init.eye_(self.cue.weight)

    def forward(self, table: Tensor, slots: Tensor) -> Tensor:
        """Each post's vector. `slots` is posts by tokens, padded with -1."""
        used, places = slots.clamp(min=0).unique(return_inverse=True)
        states, _ = self.lstm(self.narrow(table[used] * TOKEN_SCALE)[places])
        return functional.normalize(self.post((states * (slots >= 0)[..., None]).sum(1)), dim=-1)

    def export(self) -> PoslanWeights:
        lstm = self.lstm.state_dict()
        tensors = (
            (lstm["weight_ih_l0"] @ self.narrow.weight).T * TOKEN_SCALE,
            lstm["weight_hh_l0"].T,
            lstm["bias_ih_l0"] + lstm["bias_hh_l0"],
            self.post.weight.T,
            self.cue.weight.T,
        )
        return PoslanWeights(*(tensor.detach().numpy().copy() for tensor in tensors))


def padded_tokens(tokens: TokenTable, texts: Sequence[str]) -> tuple[Tensor, Tensor]:
    found = tokens.look_up([text.lower() for text in texts])
    places = found.bounds[:-1, None] + np.arange(POSLAN_TOKENS)
    slots = np.where(places < found.bounds[1:, None], found.slots.take(places, mode="clip"), -1)
    return torch.from_numpy(found.table), torch.from_numpy(slots)


def train_poslan(tokens: TokenTable, posts: Sequence[str], epochs: int) -> PoslanWeights:
    """`posts` are the chats' texts in order, one chat after another."""
    table, slots = padded_tokens(tokens, posts)
    run = min(RUN, len(posts))
    steps = max(20, epochs * len(posts) // (run * RUNS_PER_BATCH))
    model = Poslan()
    optimiser = torch.optim.AdamW(model.parameters(), weight_decay=0.05)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, 6e-3, steps, pct_start=0.1)
    for _ in range(steps):
        places = torch.randint(len(posts) - run + 1, (RUNS_PER_BATCH, 1)) + torch.arange(run)
        vectors = model(table, slots[places.flatten()]).view(RUNS_PER_BATCH, run, -1)
        contexts = model.cue(vectors)[:, :-1].unfold(1, POSLAN_CONTEXT, 1).sum(-1)
        contexts = functional.normalize(contexts.flatten(0, 1), dim=-1)
        scores = SHARPNESS * vectors[:, POSLAN_CONTEXT:].flatten(0, 1) @ contexts.T
        # The next few contexts hold the post itself, which would give it away.
        ahead = torch.arange(len(scores)) - torch.arange(len(scores))[:, None]
        scores = scores.masked_fill((ahead > 0) & (ahead <= POSLAN_CONTEXT), -1e4)
        loss = functional.cross_entropy(scores, torch.arange(len(scores)))
        optimiser.zero_grad()
        loss.backward()
        optimiser.step()
        schedule.step()
    return model.export()
