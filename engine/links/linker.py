"""The default linker's first pass, which links each message of a lane as it arrives."""

from collections.abc import Sequence
from datetime import UTC, datetime

from engine.compiled import Array
from engine.links.features import Features, empty_features
from engine.links.model import LinkModel
from engine.links.recent_rows import RecentRows, fingerprint
from engine.links.review.reviewer import Arrival, Reviewer
from engine.links.rows import CERTAIN, joined, note_link
from engine.links.scoring import score_rows
from engine.links.settings import WINDOW
from engine.messages import Candidate, Link, Message, Source

# A message starts a thread from this chance on. Below it, doubt is mostly between candidates
# of one thread, where any of them is better than none.
START_CHANCE = 0.5


class Linker:
    """One lane's state: a function of its latest `WINDOW` messages and their links, no more."""

    def __init__(self, model: LinkModel, history: Sequence[tuple[Message, Link]] = ()) -> None:
        self.model = model
        history = history[-WINDOW:]
        self._ids = [message.id for message, _ in history]
        self._fingerprints = [fingerprint(message) for message, _ in history]
        self._rows = model.encode([message for message, _ in history])
        places = {message_id: at for at, message_id in enumerate(self._ids)}
        for at, (_, link) in enumerate(history):
            note_link(self._rows, at, link, places)

    @property
    def recent(self) -> RecentRows:
        return RecentRows(self._fingerprints, self._rows)

    def link(self, messages: Sequence[Message]) -> list[Link]:
        """A message's `reply_to` is taken as given, however far back it points."""
        return self.link_encoded(messages, self.model.encode(messages))

    def link_encoded(
        self, messages: Sequence[Message], encoded: Array, features: Features | None = None
    ) -> list[Link]:
        """Link messages whose rows are ready, and note the links in those rows.

        Training passes `features`, to keep what the network saw.
        """
        first = len(self._ids)
        ids = self._ids + [message.id for message in messages]
        rows = joined(self._rows, encoded)
        places = {message_id: at for at, message_id in enumerate(ids)}
        given = {}
        for at, message in enumerate(messages, first):
            if message.reply_to is not None:
                given[at] = Link.given(message.id, message.reply_to, Source.NATIVE)
                note_link(rows, at, given[at], places)
        score_rows(rows, first, self.model.network, features or empty_features(1))
        self._ids, self._rows = ids[-WINDOW:], joined(rows[-WINDOW:])
        self._fingerprints = [*self._fingerprints, *map(fingerprint, messages[-WINDOW:])][-WINDOW:]
        for field in ("given", "parents", "chances"):
            encoded[field] = rows[field][first:]
        results = (rows[field][first:].tolist() for field in ("parents", "chances", "start_chance"))
        return [
            given.get(at) or _decide(ids, at, *result)
            for at, result in enumerate(zip(*results, strict=True), first)
        ]


def link_lanes(lanes: Sequence[tuple[Linker, Sequence[Message]]]) -> list[list[Link]]:
    """Link several lanes' messages, encoding them all at once. The linkers share one model."""
    if not lanes:
        return []
    encoded = lanes[0][0].model.encode([message for _, messages in lanes for message in messages])
    links, start = [], 0
    for linker, messages in lanes:
        links.append(linker.link_encoded(messages, encoded[start : start + len(messages)]))
        start += len(messages)
    return links


def warm_up(model: LinkModel) -> None:
    """Compile the linker, or load it, so that the first real message does not wait."""
    message, reviewer = Message("1", datetime.now(UTC), "a", "a", "hello"), Reviewer(model)
    reviewer.add([Arrival(0, message, *Linker(model).link([message]))])
    reviewer.review()


def _decide(ids: list[str], at: int, parents: list[int], chances: list[int], start: int) -> Link:
    candidates = tuple(
        [
            Candidate(ids[at - back], chance / CERTAIN)
            for back, chance in zip(parents, chances, strict=True)
            if back
        ]
    )
    if not candidates or start >= START_CHANCE * CERTAIN:
        return Link(ids[at], None, Source.NONE, start / CERTAIN, candidates)
    return Link(ids[at], candidates[0].id, Source.INFERRED, candidates[0].p, candidates)
