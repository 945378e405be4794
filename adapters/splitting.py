"""Cuts a view into parts that a platform accepts."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

from engine.views import Paragraph

SizeCheck = Callable[[Sequence[Paragraph]], bool]


def split(paragraphs: Sequence[Paragraph], fits: SizeCheck) -> list[list[Paragraph]]:
    """Cut between paragraphs where possible, and before rendering, so that no markup is torn."""
    if fits(paragraphs):
        return [list(paragraphs)]
    parts: list[list[Paragraph]] = [[]]
    for paragraph in paragraphs:
        for piece in _pieces(paragraph, fits):
            if not fits([*parts[-1], piece]):
                parts.append([])
            parts[-1].append(piece)
    return parts


def _pieces(paragraph: Paragraph, fits: SizeCheck) -> Iterator[Paragraph]:
    spans = paragraph.spans
    if fits([paragraph]) or sum(len(span.hidden or span.text) for span in spans) <= 1:
        yield paragraph
        return
    if len(spans) == 1:
        field = "hidden" if spans[0].hidden else "text"
        text = getattr(spans[0], field)
        middle = len(text) // 2
        cut = text.rfind(" ", middle // 2, middle) + 1 or middle
        spans = tuple(replace(spans[0], **{field: half}) for half in (text[:cut], text[cut:]))
    half = len(spans) // 2
    yield from _pieces(replace(paragraph, spans=spans[:half]), fits)
    yield from _pieces(replace(paragraph, spans=spans[half:]), fits)
