"""Trains the convolution that reads a text's role in an exchange."""

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import binary_cross_entropy_with_logits

from engine.answers.wording import Role, WordingWeights, token_bags, unit_rows
from engine.compiled import Array, Floats
from engine.text.encoder import WIDTH, Tokens

NARROW, HIDDEN, BATCH, EPOCHS = 48, 96, 128, 4
# A word's translation lies near it in the table; noise makes the network accept its neighbours.
NOISE, NOISE_ROWS = 0.6, 4096
ROLE_WEIGHTS = (3, 1.5, 1, 0.5, 1, 1, 1, 1, 1)


class _Network(nn.Module):
    def __init__(self, shape_width: int) -> None:
        super().__init__()
        self.narrow = nn.Linear(WIDTH, NARROW, bias=False)
        self.window = nn.Linear(3 * NARROW, HIDDEN)
        self.roles = nn.Linear(2 * HIDDEN + shape_width, len(Role))
        self.noise = NOISE * torch.randn(NOISE_ROWS, WIDTH)  # drawing it anew is half the cost

    def forward(self, table: Tensor, slots: Tensor, shape: Tensor) -> Tensor:
        present = (slots >= 0)[..., None]
        distinct, places = slots.clamp(min=0).unique(return_inverse=True)
        rows = table[distinct] + self.noise[torch.randint(NOISE_ROWS, distinct.shape)]
        own = nn.functional.embedding(places, self.narrow(rows)) * present
        padded = nn.functional.pad(own, (0, 0, 1, 1))
        hidden = self.window(torch.cat([padded[:, :-2], own, padded[:, 2:]], 2)).relu() * present
        pooled = torch.cat([hidden.max(dim=1).values, hidden.sum(dim=1) / present.sum(dim=1)], 1)
        scores: Tensor = self.roles(torch.cat([nn.functional.dropout(pooled, 0.3), shape], 1))
        return scores


def train_wording(tokens: Tokens, shape: Floats, roles: Array, chosen: Array) -> WordingWeights:
    """Learn from the texts whose places are in `chosen`. A role that is not known is NaN."""
    scale = float(tokens.table.std())
    table, shapes = torch.from_numpy(tokens.table / scale), torch.from_numpy(shape)
    lengths = torch.from_numpy(np.diff(tokens.bounds))
    slots = nn.utils.rnn.pad_sequence(
        list(torch.from_numpy(tokens.slots).split(lengths.tolist())), True, -1
    )
    labels, places = torch.from_numpy(roles).float(), torch.from_numpy(chosen)
    labels, weights = labels.nan_to_num(), torch.tensor(ROLE_WEIGHTS) * ~labels.isnan()
    network = _Network(shape.shape[1])
    optimiser = torch.optim.AdamW(network.parameters(), weight_decay=0.1, fused=True)
    steps = EPOCHS * -(-len(places) // BATCH)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, 4e-3, total_steps=steps)
    for _ in range(EPOCHS):
        # Texts of about one length share a batch, which saves most of the padding.
        batches = places[(lengths[places] + 6 * torch.rand(len(places))).argsort()].split(BATCH)
        for at in torch.randperm(len(batches)).tolist():
            batch = batches[at]
            scores = network(table, slots[batch, : int(lengths[batch].max())], shapes[batch])
            optimiser.zero_grad()
            binary_cross_entropy_with_logits(scores, labels[batch], weights[batch]).backward()
            optimiser.step()
            schedule.step()
    parts = (
        network.narrow.weight.T / scale,
        network.window.weight.T,
        network.window.bias,
        network.roles.weight.T,
        network.roles.bias,
    )
    arrays = [part.detach().contiguous().numpy() for part in parts]
    return WordingWeights._make([*arrays, *_whitening(tokens, chosen)])


def _whitening(tokens: Tokens, chosen: Array) -> tuple[Floats, Floats]:
    means = unit_rows(token_bags(tokens)[chosen] @ tokens.table)
    variances, axes = np.linalg.eigh(np.cov(means.T))
    # Adding the mean variance keeps the faintest directions, which are noise, from growing.
    matrix = axes / np.sqrt(variances + variances.mean())
    return means.mean(axis=0), np.ascontiguousarray(matrix, np.float32)
