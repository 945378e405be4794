"""Messages over time, and the intensity of a Hawkes process fitted to them."""

import math
from typing import Any

import numpy as np

from bot.report.conversation import Conversation
from engine.compiled import Array
from engine.links import hawkes
from engine.messages import Kind

MOST_BARS = 150
SAMPLES = 600
_FITTING_ROUNDS = 50
_BAR_SECONDS = {
    "minute": 60,
    "5 minutes": 300,
    "15 minutes": 900,
    "hour": 3600,
    "6 hours": 21_600,
    "day": 86_400,
    "week": 7 * 86_400,
    "30 days": 30 * 86_400,
    "year": 365 * 86_400,
    "century": 36_500 * 86_400,
}


def facts(conversation: Conversation) -> dict[str, Any]:
    spoken = np.flatnonzero([message.kind is not Kind.SYSTEM for message in conversation.messages])
    if len(spoken) < 2:
        return {}
    rows = spoken[np.argsort(conversation.seconds[spoken], kind="stable")]
    times = conversation.seconds[rows]
    span = times[-1] - times[0]
    unit, width = next(each for each in _BAR_SECONDS.items() if span / each[1] <= MOST_BARS)
    start = math.floor(times[0] / width) * width
    bars, firsts, counts = np.unique(
        ((times - start) // width).astype(int), return_index=True, return_counts=True
    )
    end = start + (int(bars[-1]) + 1) * width
    process = hawkes.fit(np.diff(times), _FITTING_ROUNDS)
    peaks = peak_intensities(times, process, np.linspace(start, end, SAMPLES + 1))
    return {
        "start": start,
        "end": end,
        "width": width,
        "unit": unit,
        "bars": np.column_stack([bars, counts, rows[firsts]]).tolist(),
        "intensity": (3600 * peaks).round(3).tolist(),
        "base": 3600 * process.base,
        "branching": process.branching,
        "half_life": math.log(2) / process.decay / 60,
    }


def peak_intensities(times: Array, process: hawkes.Hawkes, edges: Array) -> Array:
    """The highest rate between each two edges: right after a message, or else at the start."""
    after = hawkes.intensities(np.diff(times), process) + process.branching * process.decay
    latest = np.searchsorted(times, edges[:-1], side="right") - 1
    fading = np.exp(-process.decay * np.maximum(edges[:-1] - times[latest], 0)) * (latest >= 0)
    peaks: Array = process.base + (after[latest] - process.base) * fading
    np.maximum.at(peaks, np.searchsorted(edges, times, side="right") - 1, after)
    return peaks
