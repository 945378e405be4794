"""Runs a published method on one lane, in place of the default linker's network."""

from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple, Protocol

import numpy as np

from engine.acts.act import Act
from engine.acts.tagger import ActTagger
from engine.compiled import Array
from engine.links.features import Features
from engine.links.linker import Linker
from engine.links.model import LinkModel
from engine.links.rows import CANDIDATES_SHOWN, CERTAIN, joined
from engine.links.settings import WINDOW
from engine.messages import Candidate, Kind, Link, Message, Source
from engine.text.encoder import TokenTable

ACTS = tuple(Act)


class Ranking(NamedTuple):
    """For each message, its candidates with the likeliest first."""

    distances: Array  # how many rows back each lies; 0 where there are no more
    chances: Array
    linked: Array  # whether the method takes the first as the parent


class Method(Protocol):
    """Never changes, so every lane and thread shares one."""

    version: str
    reads_acts: bool

    def rank(self, rows: Array, acts: Array, places: Array) -> Ranking:
        """Rank the candidates of `rows[places]`, each from the `WINDOW` rows before it."""


class PublishedLinker(Linker):
    """No method looks at earlier links, so a lane's state is its latest messages alone."""

    def __init__(
        self, model: LinkModel, method: Method, history: Sequence[tuple[Message, Link]] = ()
    ) -> None:
        super().__init__(model, history)
        self.method = method
        self._acts = self._tag([message for message, _ in history[-WINDOW:]])

    def link_encoded(
        self, messages: Sequence[Message], encoded: Array, features: Features | None = None
    ) -> list[Link]:
        ids = self._ids + [message.id for message in messages]
        rows = joined(self._rows, encoded)
        acts = np.concatenate([self._acts, self._tag(messages)])
        links = link_rows(self.method, ids, rows, acts, messages, len(self._ids))
        self._ids, self._acts = ids[-WINDOW:], acts[-WINDOW:].copy()
        self._rows = joined(rows[-WINDOW:])
        return links

    def _tag(self, messages: Sequence[Message]) -> Array:
        if self.method.reads_acts:
            return tag_acts(self.model.tokens, messages)
        return np.zeros(len(messages), np.int8)


def start_linker(
    model: LinkModel, method: Method | None, history: Sequence[tuple[Message, Link]] = ()
) -> Linker:
    """A lane's linker. Without a method, the default one."""
    return PublishedLinker(model, method, history) if method else Linker(model, history)


def tag_acts(tokens: TokenTable, messages: Sequence[Message]) -> Array:
    """Each message's place in `ACTS`."""
    acts = _tagger(tokens).tag([message.text for message in messages])
    return np.array([ACTS.index(act) for act in acts], np.int8)


_tagger = lru_cache(maxsize=1)(ActTagger)


def link_rows(
    method: Method,
    ids: Sequence[str],
    rows: Array,
    acts: Array,
    messages: Sequence[Message],
    first: int,
) -> list[Link]:
    """Link `messages`, whose rows begin at `first`. A system line answers nothing."""
    places = [
        at
        for at, message in enumerate(messages, first)
        if message.reply_to is None and message.kind is not Kind.SYSTEM
    ]
    inferred = _links(method.rank(rows, acts, np.array(places)), ids, places) if places else {}
    return [inferred.get(at) or Link.unguessed(m) for at, m in enumerate(messages, first)]


def _links(ranking: Ranking, ids: Sequence[str], places: list[int]) -> dict[int, Link]:
    distances = ranking.distances[:, :CANDIDATES_SHOWN].tolist()
    # Rounded down, so that the chances never add up to more than one.
    chances = (np.floor(ranking.chances[:, :CANDIDATES_SHOWN] * CERTAIN) / CERTAIN).tolist()
    links = {}
    for at, backs, shares, linked in zip(places, distances, chances, ranking.linked, strict=True):
        found = [
            Candidate(ids[at - back], p) for back, p in zip(backs, shares, strict=True) if back
        ]
        if linked and found:
            links[at] = Link(ids[at], found[0].id, Source.INFERRED, found[0].p, tuple(found))
        else:
            doubt = round(max(0.0, 1 - sum(p for _, p in found)), 4)
            links[at] = Link(ids[at], None, Source.NONE, doubt, tuple(found))
    return links
