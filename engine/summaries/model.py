"""The weights behind a brief: two small networks, and a few linear models."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
from safetensors.numpy import load_file, save_file
from scipy.sparse import csr_array

from engine.compiled import Array
from engine.summaries.network import Layers
from engine.text.encoder import TokenTable

SHIPPED_WEIGHTS = Path(__file__).parents[1] / "weights" / "brief.safetensors"
PARTS = "linear.", "titles.", "quotes."  # how the names in that file start


class BriefWeights(NamedTuple):
    """Each is a logistic model: one weight for each feature, then the bias."""

    news: Array  # does this text sound like an announcement?
    chatter: Array  # does it sound like small talk?
    notable: Array  # would a member be sorry to miss this thread?
    small_talk: Array  # is this thread small talk?
    title_grade: Array  # is this title clear to someone who has not seen the chat?


class BriefModel(NamedTuple):
    """Never changes, so every room and thread shares one."""

    tokens: TokenTable
    weights: BriefWeights
    titles: Layers
    quotes: Layers


def load_brief_model(tokens: TokenTable, weights: Path = SHIPPED_WEIGHTS) -> BriefModel:
    stored = load_file(weights)
    linear, titles, quotes = (
        {name.removeprefix(part): each for name, each in stored.items() if name.startswith(part)}
        for part in PARTS
    )
    return BriefModel(tokens, BriefWeights(**linear), titles, quotes)


def save_brief_model(model: BriefModel, weights: Path) -> None:
    parts = zip(PARTS, (model.weights._asdict(), model.titles, model.quotes), strict=True)
    save_file({part + name: each for part, own in parts for name, each in own.items()}, weights)


def log_odds(features: Array, weights: Array) -> Array:
    return np.asarray(features @ weights[:-1] + weights[-1])


def chances(odds: Array) -> Array:
    return np.asarray(1 / (1 + np.exp(-odds)))


def fast_vectors(texts: Sequence[str], table: TokenTable) -> Array:
    """A unit row for each text, in which rarer tokens weigh more. An empty text gets zeros."""
    tokens = table.look_up(texts)
    rarity = np.log(tokens.ids + 20.0, dtype=np.float32)[tokens.slots]
    shape = (len(texts), len(tokens.ids))
    sums = csr_array((rarity, tokens.slots, tokens.bounds), shape) @ tokens.table
    return np.asarray(sums / (np.linalg.norm(sums, axis=1, keepdims=True) + 1e-9))
