import numpy as np
import pytest

from bot.report.sections.activity import peak_intensities
from engine.links.hawkes import Hawkes


def test_peaks_follow_the_formula():
    process, times = Hawkes(base=0.01, branching=0.5, decay=0.02), np.array([15.0, 17.0, 45.0])

    def rate(now):
        return 0.01 + 0.5 * 0.02 * np.exp(-0.02 * (now - times[times <= now])).sum()

    peaks = peak_intensities(times, process, np.arange(0.0, 61, 10))
    assert peaks == pytest.approx([rate(now) for now in (0, 17, 20, 30, 45, 50)])
