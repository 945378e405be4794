"""Fast text vectors: the mean of the token embeddings, and POSLAN's LSTM over them."""

import math
from typing import NamedTuple

import numpy as np

from engine.compiled import Array, Floats, compiled

POSLAN_WIDTH = 48
POSLAN_TOKENS = 24
POSLAN_CONTEXT = 4  # posts in a context window


class PoslanWeights(NamedTuple):
    """Gates are in torch's order: input, forget, cell, output."""

    token_gates: Floats
    state_gates: Floats
    gate_bias: Floats
    post: Floats  # from the LSTM's mean state to the post's vector
    cue: Floats  # from a post's vector to its share in the context of the posts after it


@compiled
def dot(a: Floats, b: Floats) -> float:
    total = np.float32(0)
    for k in range(len(a)):
        total += a[k] * b[k]
    return total  # type: ignore[return-value]


@compiled
def add_scaled(out: Floats, values: Floats, scale: float) -> None:
    factor = np.float32(scale)
    for k in range(len(out)):
        out[k] += factor * values[k]


@compiled
def add_product(out: Floats, vector: Floats, matrix: Floats) -> None:
    """out += vector @ matrix. One text at a time, so that a batch cannot change the rounding."""
    for j in range(0, len(vector), 4):
        a, b, c, d = vector[j], vector[j + 1], vector[j + 2], vector[j + 3]
        for k in range(len(out)):
            out[k] += (
                a * matrix[j, k]
                + b * matrix[j + 1, k]
                + c * matrix[j + 2, k]
                + d * matrix[j + 3, k]
            )


@compiled
def normalise(vector: Floats) -> None:
    scale = np.float32(1 / math.sqrt(dot(vector, vector) + 1e-12))
    for k in range(len(vector)):
        vector[k] *= scale


@compiled
def mean_vector(out: Floats, table: Floats, ids: Array, slots: Array) -> None:
    """Rarer tokens weigh more; the vocabulary's order stands in for counts in any language."""
    for slot in slots:
        add_scaled(out, table[slot], math.log(ids[slot] + 20.0))
    normalise(out)


@compiled
def token_gates(table: Floats, weights: PoslanWeights) -> Floats:
    """Each distinct token's input to the LSTM's gates."""
    gates = np.zeros((len(table), 4 * POSLAN_WIDTH), np.float32)
    for row in range(len(table)):
        add_scaled(gates[row], weights.gate_bias, 1.0)
        add_product(gates[row], table[row], weights.token_gates)
    return gates


@compiled
def poslan_vector(out: Floats, inputs: Floats, slots: Array, weights: PoslanWeights) -> None:
    n = POSLAN_WIDTH
    state, cell, total = np.zeros(n, np.float32), np.zeros(n, np.float32), np.zeros(n, np.float32)
    gates = np.empty(4 * n, np.float32)
    for slot in slots[:POSLAN_TOKENS]:
        for k in range(4 * n):
            gates[k] = inputs[slot, k]
        add_product(gates, state, weights.state_gates)
        for k in range(n):
            kept = _sigmoid(gates[n + k]) * cell[k]
            cell[k] = kept + _sigmoid(gates[k]) * _tanh(gates[2 * n + k])
            state[k] = _sigmoid(gates[3 * n + k]) * _tanh(cell[k])
            total[k] += state[k]
    add_product(out, total, weights.post)
    normalise(out)


@compiled
def _tanh(x: np.float32) -> np.float32:
    # Lambert's continued fraction: within 1e-4 of tanh, and it vectorises.
    x = min(max(x, np.float32(-4.97)), np.float32(4.97))
    s = x * x
    above = np.float32(135135) + s * (np.float32(17325) + s * (np.float32(378) + s))
    below = np.float32(135135) + s * (
        np.float32(62370) + s * (np.float32(3150) + s * np.float32(28))
    )
    return x * above / below


@compiled
def _sigmoid(x: np.float32) -> np.float32:
    half = np.float32(0.5)
    return half + half * _tanh(half * x)
