"""Trains the act tagger's network."""

from collections import Counter
from collections.abc import Callable, Sequence

import numpy as np
import torch
from torch import Tensor, nn

from engine.acts.act import Act
from engine.acts.network import LEARNT, ActWeights, unpunctuated
from engine.acts.sentences import sentences, without_preamble
from engine.text.encoder import WIDTH, TokenTable
from engine.training.act_corpora import Utterance

NARROW, HIDDEN, BATCH = 48, 96, 128
CHAT_WEIGHT = 4  # chat is what the tagger is for, and meetings outnumber it fifteen to one
MAX_REPEATS = 30  # or a fifth of the training would be "yeah" and "uhhuh"
# A word's translation lies near it in the table; noise makes the network accept its neighbours.
NOISE = 0.6


class _Network(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.narrow = nn.Linear(WIDTH, NARROW, bias=False)
        self.window = nn.Linear(3 * NARROW, HIDDEN)
        self.acts = nn.Linear(HIDDEN, len(LEARNT))

    def forward(self, table: Tensor, slots: Tensor) -> Tensor:
        present = (slots >= 0)[..., None]
        distinct, places = slots.clamp(min=0).unique(return_inverse=True)
        rows = table[distinct]
        own = self.narrow(rows + NOISE * torch.randn_like(rows))[places] * present
        padded = nn.functional.pad(own, (0, 0, 1, 1))
        hidden = self.window(torch.cat([padded[:, :-2], own, padded[:, 2:]], dim=2))
        pooled = (hidden.relu() * present).amax(dim=1)
        scores: Tensor = self.acts(nn.functional.dropout(pooled, 0.2))
        return scores


def train_acts(
    tokens: TokenTable,
    meetings: Sequence[Utterance],
    chat: Sequence[Utterance],
    epochs: int,
    seed: int,
    report: Callable[[str], None],
) -> ActWeights:
    torch.manual_seed(seed)
    torch.set_num_threads(1)
    examples = _examples(meetings) + CHAT_WEIGHT * _examples(chat)
    looked_up = tokens.look_up([text for text, _ in examples])
    scale = float(looked_up.table.std())
    table = torch.from_numpy(looked_up.table / scale)
    rows = torch.from_numpy(looked_up.slots).split(np.diff(looked_up.bounds).tolist())
    labels = torch.tensor([LEARNT.index(act) for _, act in examples])
    network = _Network()
    optimiser = torch.optim.AdamW(network.parameters(), weight_decay=0.1)
    steps = epochs * -(-len(rows) // BATCH)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, 3e-3, total_steps=steps)
    lengths = torch.tensor([len(row) for row in rows])
    for epoch in range(epochs):
        # Sentences of about one length share a batch, which saves most of the padding.
        batches = (lengths + 8 * torch.rand(len(rows))).argsort().split(BATCH)
        total = 0.0
        for at in torch.randperm(len(batches)).tolist():
            chosen = [rows[row] for row in batches[at].tolist()]
            slots = nn.utils.rnn.pad_sequence(chosen, batch_first=True, padding_value=-1)
            loss = nn.functional.cross_entropy(network(table, slots), labels[batches[at]])
            optimiser.zero_grad()
            loss.backward()
            optimiser.step()
            schedule.step()
            total += loss.item()
        report(f"epoch {epoch + 1}: loss {total / len(batches):.3f}")
    parts = (
        network.narrow.weight.T / scale,
        network.window.weight.T,
        network.window.bias,
        network.acts.weight.T,
        network.acts.bias,
    )
    return ActWeights(*(part.detach().contiguous().numpy() for part in parts))


def _examples(utterances: Sequence[Utterance]) -> list[tuple[str, Act]]:
    examples: Counter[tuple[str, Act]] = Counter()
    for text, labelled, _ in utterances:
        parts = sentences(text)
        for sentence in parts:
            act = Act.STATEMENT if labelled is Act.ANSWER else labelled
            if act is Act.QUESTION and len(parts) > 1 and "?" not in sentence:
                continue  # the label may be for another sentence
            if act in LEARNT and (matter := unpunctuated(without_preamble(sentence))):
                examples[matter, act] += 1
    return [example for example, n in examples.items() for _ in range(min(n, MAX_REPEATS))]
