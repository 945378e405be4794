"""The steps that lower a network's loss."""

import copy
from typing import Generic, TypeVar

import torch
from threadpoolctl import threadpool_limits
from torch import Tensor, nn

LEARNING_RATE, WEIGHT_DECAY = 4e-3, 0.25
MATRIX_RATE, MATRIX_DECAY, MOMENTUM = 0.01, 0.12, 0.95
AVERAGING = 0.005  # each step's share in the averaged weights, which are the ones kept

_Network = TypeVar("_Network", bound=nn.Module)


def use_one_thread(seed: int) -> None:
    """Seed torch, and keep to one thread so that the weights do not depend on the cores."""
    torch.manual_seed(seed)
    torch.set_num_threads(1)
    torch.set_flush_denormal(True)
    threadpool_limits(1, user_api="blas")


class Learner(Generic[_Network]):
    """Muon (Jordan et al. 2024) for the layers' matrices, and AdamW for the rest.

    Muon is written out because torch's works in bfloat16, which most processors only emulate.
    """

    def __init__(self, network: _Network, averaging: float = AVERAGING, slowing: float = 1) -> None:
        """`slowing` scales the steps of the matrices."""
        self.network, self.averaged = network, copy.deepcopy(network)
        self.averaging, weights = averaging, dict(network.named_parameters())
        matrices = [name for name, w in weights.items() if w.ndim == 2 and name != "free.gist"]
        self.momenta = [(weights[name], torch.zeros_like(weights[name])) for name in matrices]
        rest = [weight for name, weight in weights.items() if name not in matrices]
        self.adam = torch.optim.AdamW(rest, weight_decay=WEIGHT_DECAY, fused=True)
        self.slowing, self.steps = slowing, 0

    def learn(self, loss: Tensor, progress: float) -> None:
        """One step, which is smaller the nearer `progress` is to 1."""
        self.steps += 1
        if not loss.isfinite():  # one such step would spoil every weight, unnoticed
            raise FloatingPointError(f"the loss is {loss.item()} at step {self.steps}")
        self.network.zero_grad()
        loss.backward()
        self._step(min(1.0, self.steps / 50) * (1 - progress))

    @torch.no_grad()
    def _step(self, pace: float) -> None:
        self.adam.param_groups[0]["lr"] = LEARNING_RATE * pace
        self.adam.step()
        pace *= self.slowing
        for weight, momentum in self.momenta:
            assert weight.grad is not None
            momentum.lerp_(weight.grad, 1 - MOMENTUM)
            direction = _orthogonalised(weight.grad.lerp(momentum, MOMENTUM))
            widening = max(1, weight.shape[1] / weight.shape[0]) ** 0.5
            weight.mul_(1 - MATRIX_RATE * pace * MATRIX_DECAY)
            weight.sub_(direction, alpha=MATRIX_RATE * pace * widening)
        for kept, now in zip(self.averaged.parameters(), self.network.parameters(), strict=True):
            kept.lerp_(now, max(self.averaging, 5 / (self.steps + 4)))


def _orthogonalised(matrix: Tensor) -> Tensor:
    """The matrix with its singular values brought near one, by Newton-Schulz iteration."""
    if matrix.shape[0] > matrix.shape[1]:
        return _orthogonalised(matrix.T).T
    matrix = matrix / (matrix.norm() + 1e-7)
    for _ in range(4):
        square = matrix @ matrix.T
        matrix = 3.4445 * matrix + (2.0315 * square @ square - 4.775 * square) @ matrix
    return matrix
