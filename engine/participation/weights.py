"""The factors of a member's score, and their weights as people write them."""

import re
from collections.abc import Mapping

from engine.i18n import _

CENTRALITIES = (
    "in_degree",
    "out_degree",
    "closeness",
    "graph_centrality",
    "eigenvector",
    "pagerank",
)
# The paper's starting weights, with two factors added that need no graph of members.
DEFAULT_WEIGHTS: Mapping[str, float] = {
    "surface": 10,
    "marks": 10,
    "coverage": 10,
    **{f"{name}_by_count": 5 for name in CENTRALITIES},
    **{f"{name}_by_mark": 10 for name in CENTRALITIES},
}
DEFAULT = "default"


def form() -> str:
    return _(
        # Translators: the values of a setting. Keep "default" and "marks=40,coverage=20".
        "default, or numbers from 0 to 100 such as marks=40,coverage=20 for any of {factors}",
        factors=", ".join(DEFAULT_WEIGHTS),
    )


def read_weights(text: str) -> dict[str, float]:
    """Factors that are not named keep their usual weight. Raises `ValueError`."""
    weights = dict(DEFAULT_WEIGHTS)
    for part in [] if text.lower() == DEFAULT else re.split(r"[,\s]+", text.lower().strip()):
        name, _, number = part.partition("=")
        if name not in weights or not 0 <= float(number) <= 100:
            raise ValueError(part)
        weights[name] = float(number)
    if not any(weights.values()):
        raise ValueError(text)
    return weights


def write_weights(weights: Mapping[str, float]) -> str:
    changed = {name: round(w, 1) for name, w in weights.items() if w != DEFAULT_WEIGHTS[name]}
    return ",".join(f"{name}={weight:g}" for name, weight in changed.items()) or DEFAULT
