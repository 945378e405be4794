"""Trains `kernel-mlp` with the hinge loss, and sets its threshold by the paper's equation 6."""

from statistics import fmean

import numpy as np
import torch
from torch import nn

from engine.compiled import Array
from engine.links.published.kernel_mlp import KernelMlp
from engine.training.pair_examples import PairExamples, best_threshold, calibrate

HIDDEN, MARGIN, BATCH = 8, 0.1, 100
STEPS, LEARNING_RATE = 1200, 0.01


def train_kernel_mlp(examples: PairExamples, seed: int) -> KernelMlp:
    torch.manual_seed(seed)
    torch.set_num_threads(1)  # more only wait for each other on matrices this small
    distances = []
    for fold in np.unique(examples.folds):
        rest, held = (examples.where((examples.folds == fold) == own) for own in (False, True))
        scores = KernelMlp(_fit(rest)).scores(held.pairs)
        mean, deviation = _spread(scores)
        distances.append((best_threshold(scores, held) - mean) / deviation)
    weights = _fit(examples)
    scores = KernelMlp(weights).scores(examples.pairs)
    mean, deviation = _spread(scores)
    threshold = np.array([mean + fmean(distances) * deviation])
    return KernelMlp(weights | {"threshold": threshold, "calibration": calibrate(scores, examples)})


def _spread(scores: Array) -> tuple[float, float]:
    present = scores[np.isfinite(scores)]
    return float(present.mean()), float(present.std()) + 1e-9


def _fit(examples: PairExamples) -> dict[str, Array]:
    """Equation 4, between each message's answer and every wrong candidate.

    "A new thread" is one more candidate, with a score of zero. Without it the loss would leave
    the scores' level free, and no threshold would carry over from one room to another.
    """
    features = torch.from_numpy(examples.pairs.features)
    right = np.column_stack([examples.links, examples.starts])
    present = np.column_stack([examples.pairs.distances > 0, np.ones(len(right), bool)])
    answers, wrong = torch.from_numpy(right).nonzero(), torch.from_numpy(present & ~right)
    hidden, output = nn.Linear(features.shape[-1], HIDDEN), nn.Linear(HIDDEN, 1)
    network = nn.Sequential(hidden, nn.ReLU(), output)
    optimiser = torch.optim.Adam(network.parameters(), fused=True)
    for step in range(STEPS):
        messages, places = answers[torch.randint(len(answers), (BATCH,))].T
        scores = nn.functional.pad(network(features[messages])[..., 0], (0, 1))
        shortfall = MARGIN + scores - scores.gather(1, places[:, None])
        optimiser.param_groups[0]["lr"] = LEARNING_RATE * (1 - step / STEPS)
        optimiser.zero_grad()
        (shortfall.relu() * wrong[messages]).mean().backward()
        optimiser.step()
    # The output's bias moves every score alike, so the threshold takes its place.
    weights = {"hidden": hidden.weight.T, "hidden_bias": hidden.bias, "output": output.weight[0]}
    return {name: tensor.detach().numpy().copy() for name, tensor in weights.items()}
