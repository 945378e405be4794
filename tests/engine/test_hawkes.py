import numpy as np
import pytest

from engine.links import hawkes


def simulate(process, seconds, seed):
    """Gaps drawn generation by generation, which shares no code or recursion with the fit."""
    random = np.random.default_rng(seed)
    generation = random.uniform(0, seconds, random.poisson(process.base * seconds))
    times = []
    while len(generation):
        times.append(generation)
        parents = np.repeat(generation, random.poisson(process.branching, len(generation)))
        generation = parents + random.exponential(1 / process.decay, len(parents))
    return np.diff(np.sort(np.concatenate(times)))


@pytest.mark.parametrize(
    "true", [hawkes.Hawkes(1 / 2000, 0.8, 1 / 90), hawkes.Hawkes(1 / 5000, 0.4, 1 / 600)]
)
def test_the_fit_recovers_simulated_parameters(true):
    fitted = hawkes.fit(simulate(true, 5000 / true.base, seed=1), 100)
    assert fitted == pytest.approx(true, rel=0.08)


def test_intensity_follows_the_formula():
    gaps = np.array([10.0, 0.0, 300.0, 5.0])
    times = np.concatenate([[0], gaps.cumsum()])
    expected = [
        0.01 + 0.5 * 0.02 * np.exp(-0.02 * (t - times[:k])).sum() for k, t in enumerate(times)
    ]
    assert hawkes.intensities(gaps, hawkes.Hawkes(0.01, 0.5, 0.02)) == pytest.approx(expected)


def test_a_burst_counts_from_the_last_lull():
    process = hawkes.Hawkes(1 / 3600, 0.8, 1 / 60)
    gaps = np.array([20.0, 20.0, 9000.0, 15.0, 15.0, 15.0])
    assert hawkes.burst_length(hawkes.intensities(gaps, process), process) == 3
    assert hawkes.burst_length(hawkes.intensities(gaps[:3], process), process) == 0


@pytest.mark.parametrize("gaps", [[], [0.0], [0.0] * 127, [1e9] * 127])
def test_degenerate_timestamps_give_a_usable_process(gaps):
    assert all(0 < value < np.inf for value in hawkes.fit(np.array(gaps), 4))
