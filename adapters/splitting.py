"""Cuts a view into parts that a platform accepts."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

from engine.views import Paragraph

Fits = Callable[[Sequence[Paragraph]], bool]


def split(paragraphs: Sequence[Paragraph], fits: Fits) -> list[list[Paragraph]]:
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


def _pieces(paragraph: Paragraph, fits: Fits) -> Iterator[Paragraph]:
    spans = paragraph.spans
    if fits([paragraph]) or sum(len(span.text) for span in spans) <= 1:
        yield paragraph
        return
    if len(spans) == 1:
        text = spans[0].text
        middle = len(text) // 2
        cut = text.rfind(" ", middle // 2, middle) + 1 or middle
        spans = (replace(spans[0], text=text[:cut]), replace(spans[0], text=text[cut:]))
    half = len(spans) // 2
    yield from _pieces(replace(paragraph, spans=spans[:half]), fits)
    yield from _pieces(replace(paragraph, spans=spans[half:]), fits)
