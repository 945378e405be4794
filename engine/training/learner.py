"""The default linker's loss, and the steps that lower it."""

import copy

import torch
from torch import Tensor

from engine.training.examples import Examples
from engine.training.network import NEVER, Network

BATCH = 96
LEARNING_RATE, WEIGHT_DECAY = 4e-3, 0.25
MATRIX_RATE, MATRIX_DECAY, MOMENTUM = 0.01, 0.12, 0.95
AVERAGING = 0.005  # each step's share in the averaged weights, which are the ones kept
THREAD_LOSS = 0.5


class Learner:
    """Muon (Jordan et al. 2024) for the layers' matrices, and AdamW for the rest.

    Muon is written out because torch's works in bfloat16, which most processors only emulate.
    """

    def __init__(self, network: Network) -> None:
        self.network, self.averaged = network, copy.deepcopy(network)
        matrices = {name for name, weight in network.free.items() if weight.ndim == 2} - {"gist"}
        self.momenta = {name: torch.zeros_like(network.free[name]) for name in matrices}
        rest = [weight for name, weight in network.free.items() if name not in matrices]
        self.adam = torch.optim.AdamW(rest, weight_decay=WEIGHT_DECAY, fused=True)
        self.steps = 0

    def study(self, examples: Examples, progress: float) -> None:
        for batch, targets, in_thread in examples.batches(BATCH):
            self.steps += 1
            self.network.zero_grad()
            first, second = self.network(batch)
            loss = _loss(first, second, targets, in_thread)
            if not loss.isfinite():  # one such step would spoil every weight, unnoticed
                raise FloatingPointError(f"the loss is {loss.item()} at step {self.steps}")
            loss.backward()
            self._step(min(1.0, self.steps / 50) * (1 - progress))

    @torch.no_grad()
    def _step(self, pace: float) -> None:
        self.adam.param_groups[0]["lr"] = LEARNING_RATE * pace
        self.adam.step()
        for name, momentum in self.momenta.items():
            weight = self.network.free[name]
            assert weight.grad is not None
            momentum.lerp_(weight.grad, 1 - MOMENTUM)
            direction = _orthogonalised(weight.grad.lerp(momentum, MOMENTUM))
            widening = max(1, weight.shape[1] / weight.shape[0]) ** 0.5
            weight.mul_(1 - MATRIX_RATE * pace * MATRIX_DECAY)
            weight.sub_(direction, alpha=MATRIX_RATE * pace * widening)
        for kept, now in zip(self.averaged.parameters(), self.network.parameters(), strict=True):
            kept.lerp_(now, max(AVERAGING, 5 / (self.steps + 4)))


def _orthogonalised(matrix: Tensor) -> Tensor:
    """The matrix with its singular values brought near one, by Newton-Schulz iteration."""
    if matrix.shape[0] > matrix.shape[1]:
        return _orthogonalised(matrix.T).T
    matrix = matrix / (matrix.norm() + 1e-7)
    for _ in range(4):
        square = matrix @ matrix.T
        matrix = 3.4445 * matrix + (2.0315 * square @ square - 4.775 * square) @ matrix
    return matrix


def _loss(first: Tensor, second: Tensor, targets: Tensor, in_thread: Tensor) -> Tensor:
    listed = second > NEVER / 2
    links = -(targets * (0.5 * first + second * listed)).sum(1)
    right_thread = second.masked_fill(~in_thread, NEVER).logsumexp(1)
    return (links - THREAD_LOSS * right_thread * (in_thread & listed).any(1)).mean()
