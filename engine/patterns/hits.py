"""What a search finds, and how it is grouped and quoted."""

from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from typing import NamedTuple, TypeVar

from engine.text.vocabulary import TOKEN, fold

T = TypeVar("T")
_LEAD = 40  # characters that are quoted before the first match


class Hit(NamedTuple):
    row: int
    spans: tuple[tuple[int, int], ...]  # the matching tokens, as starts and ends
    sequel: "Hit | None" = None  # the later message of a pair that `#` found

    @property
    def parts(self) -> tuple["Hit", ...]:
        return (self,) if self.sequel is None else (self, self.sequel)


class Piece(NamedTuple):
    text: str
    matches: bool


def by_thread(found: Iterable[T], thread_of: Callable[[T], Hashable]) -> list[list[T]]:
    """A thread stands where its first hit does."""
    groups: dict[Hashable, list[T]] = {}
    for each in found:
        groups.setdefault(thread_of(each), []).append(each)
    return list(groups.values())


def with_answers(
    hits: Sequence[Hit], number_of: Callable[[Hit], int], answers: Mapping[int, Sequence[int]]
) -> list[tuple[Hit, list[int]]]:
    """A thread's hits, each with its answer's lines in order. No message is shown twice."""
    answering = {line for hit in hits for line in answers.get(number_of(hit), ())}
    listed, shown = [], set[int]()
    for hit in hits:
        number = number_of(hit)
        if number in answers or number not in answering:
            listed.append((hit, sorted({*answers.get(number, ())} - shown)))
            shown.update(answers.get(number, ()))
    return listed


def excerpt(text: str, spans: Sequence[tuple[int, int]], length: int) -> list[Piece]:
    """About `length` characters from around the first match."""
    tokens = [token.span() for token in TOKEN.finditer(fold(text))]
    # The message may have been edited since it was searched.
    marked = [(tokens[a][0], tokens[b - 1][1]) for a, b in spans if b <= len(tokens)]
    at = 0
    if marked and marked[0][1] > length:
        wanted = min(marked[0][0] - _LEAD, len(text) - length)
        at = next(start for start, _ in tokens if start >= wanted)
    stop = at + length
    if stop < len(text):
        stop = max((end for _, end in tokens if stop - _LEAD < end <= stop), default=stop)
    pieces = [Piece("…" * bool(at), False)]
    for start, end in marked:
        if start < stop:
            pieces += [Piece(text[at:start], False), Piece(text[start : min(end, stop)], True)]
            at = min(end, stop)
    pieces.append(Piece(text[at:stop] + "…" * (stop < len(text)), False))
    return [piece for piece in pieces if piece.text]
