"""Finds the texts to translate in the source, each with its comment for translators."""

import ast
import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from babel.messages.catalog import Catalog

# Each function that takes a text, and how many of its first arguments are literal.
MARKERS = {"_": 1, "N_": 1, "styled": 1, "ngettext": 2, "nstyled": 2, "pgettext": 2}
_COMMENT = re.compile(r"^ *# Translators: (.*(?:\n *#.*)*)", re.M)


def extract(root: Path, packages: Iterable[str]) -> Catalog:
    template = Catalog()
    for path in sorted(path for name in packages for path in (root / name).rglob("*.py")):
        if "engine.i18n" in (source := path.read_text("utf-8")):
            _add_texts(template, source, path.relative_to(root).as_posix())
    return template


def _add_texts(template: Catalog, source: str, file: str) -> None:
    calls = sorted(_calls(source))
    comments = {}
    for found in _COMMENT.finditer(source):
        start = source.count("\n", 0, found.start())
        # A comment is for the next line that has a text.
        following = next((line for line, *_ in calls if line > start), None)
        comments[following] = [re.sub(r"\n *# ?", " ", found[1])]
    for line, _, marker, texts in calls:
        context = texts.pop(0) if marker == "pgettext" else None
        template.add(
            tuple(texts) if len(texts) > 1 else texts[0],
            locations=[(file, 0)],
            auto_comments=comments.get(line, ()),
            context=context,
        )


def _calls(source: str) -> Iterator[tuple[int, int, str, list[str]]]:
    """The line, column, function and literal texts of each. Constants are found at their `N_`."""
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.Call) and (marker := getattr(node.func, "id", "")) in MARKERS:
            given = node.args[: MARKERS[marker]]
            texts = [str(each.value) for each in given if isinstance(each, ast.Constant)]
            if len(texts) == len(given):
                yield given[0].lineno, given[0].col_offset, marker, texts
