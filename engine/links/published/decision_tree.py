"""Nakamura et al. 2007: one tree for links within a speaker's messages, one for links between."""

import math
from collections.abc import Iterator, Mapping
from functools import cached_property
from typing import NamedTuple

import numpy as np

from engine.compiled import Array, Floats
from engine.links.published.pairs import Pairs, look_back, stack
from engine.links.published.supervised import Supervised
from engine.links.published.trees import Trees

MEMBERS_AMONG = 20  # NUM counts the message's author, and whoever wrote this many before it
BEYOND_MEMBERS = 3  # equation 3
_LONGEST = MEMBERS_AMONG + 1 + BEYOND_MEMBERS

SPEAKERS = ("another speaker", "the same speaker")
YES_OR_NO = (
    "names the parent's author",
    "names someone else",
    "named by the parent",
    "parent names someone else",
)
ATTRIBUTES = ("ACTS", *YES_OR_NO, "NUM", "DIS", "FREQ")


class Rule(NamedTuple):
    conditions: list[str]
    chance: float
    links: bool


class DecisionTree(Supervised):
    name = "decision-tree"
    feature_names = ("same author", "parent's act", "act", *ATTRIBUTES[1:])
    reads_acts = True

    @classmethod
    def pairs(cls, rows: Array, acts: Array, places: Array) -> Pairs:
        # FREQ looks a further window back from each candidate.
        past = look_back(rows, places, 2 * _LONGEST, read_texts=False)
        recent = np.sort(past.speakers[:, :MEMBERS_AMONG].clip(min=0), axis=1)
        members = 1 + np.count_nonzero(np.diff(recent, axis=1, prepend=0), axis=1, keepdims=True)
        reach, distance = members + BEYOND_MEMBERS, np.arange(1, _LONGEST + 1)
        own_so_far = np.cumsum(past.speakers == 0, axis=1)
        own = (
            np.take_along_axis(own_so_far, distance - 1 + reach, axis=1) - own_so_far[:, :_LONGEST]
        )
        columns = [
            past.speakers == 0,
            acts[places[:, None] - past.distances],
            acts[places, None],
            past.names_parent,
            past.addresses[:, None] & ~past.names_parent,
            past.named_by_parent,
            past.described["names_another"] > 0,
            members,
            distance[None],
            own / reach,
        ]
        distances = past.distances[:, :_LONGEST] * (distance <= reach)
        return Pairs(distances, stack([column[:, :_LONGEST] for column in columns]))

    def score(self, features: Floats) -> Array:
        scores, trees = np.empty(len(features)), self._trees
        values = attributes(features, self.weights["act_pairs"])
        for same, root in enumerate(trees.roots[:, None]):
            chosen = features[:, 0] == same
            scores[chosen] = trees.log_odds(values[chosen], root)
        return scores

    def rules(self) -> dict[str, list[Rule]]:
        """Each tree's leaves, the likeliest link first."""
        return {
            speaker: sorted(self._leaves(root, {}), key=lambda rule: -rule.chance)
            for speaker, root in zip(SPEAKERS, self._trees.roots, strict=True)
        }

    def _leaves(self, node: int, bounds: Mapping[str, tuple[float, float]]) -> Iterator[Rule]:
        trees = self._trees
        if trees.child[node] == node:
            chance = float(trees.chance[node])
            least = 1 / (1 + math.exp(-self.weights["threshold"].item()))
            conditions = [_condition(name, *bounds[name]) for name in ATTRIBUTES if name in bounds]
            yield Rule(conditions, chance, chance >= least)
            return
        name, cut = ATTRIBUTES[trees.feature[node]], float(trees.cut[node])
        low, high = bounds.get(name, (-math.inf, math.inf))
        yield from self._leaves(trees.child[node], {**bounds, name: (low, cut)})
        yield from self._leaves(trees.child[node] + 1, {**bounds, name: (cut, high)})

    @cached_property
    def _trees(self) -> Trees:
        return Trees.of(self.weights)


def act_pair_cells(features: Floats) -> tuple[Array, ...]:
    """Where each pair lies in a table of same speaker by the parent's act by the message's."""
    return tuple(features[:, :3].astype(np.intp).T)


def attributes(features: Floats, act_pairs: Floats) -> Floats:
    """What the trees read. ACTS is how often a pair with these two acts is a link."""
    return np.column_stack([act_pairs[act_pair_cells(features)], features[:, 3:]])


def _condition(name: str, low: float, high: float) -> str:
    if name in YES_OR_NO:
        return f"{name}: {'yes' if high > 1 else 'no'}"
    if name in ("NUM", "DIS"):
        low, high = float(np.floor(low)), float(np.floor(high))
        if high == max(low, 0) + 1:
            return f"{name} = {high:g}"
    least, most = (f"{end:g}" if name in ("NUM", "DIS") else f"{end:.1%}" for end in (low, high))
    if low == -math.inf:
        return f"{name} ≤ {most}"
    return f"{name} > {least}" if high == math.inf else f"{least} < {name} ≤ {most}"
