"""Which languages there are, and which one is being spoken."""

import io
import re
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache
from gettext import GNUTranslations, NullTranslations
from pathlib import Path

ENGLISH = "en"  # the language of the source, which needs no catalogue
CATALOGUES = Path(__file__).with_name("catalogues")

_current = ContextVar("language", default=ENGLISH)


@cache
def available() -> tuple[str, ...]:
    return (ENGLISH, *sorted(path.stem for path in CATALOGUES.glob("*.po")))


def supported(tag: str | None) -> str | None:
    """Our language for a platform's tag, such as `pt` for `pt-BR`."""
    language = re.split("[-_]", tag or "")[0].lower()
    return language if language in available() else None


def current() -> str:
    return _current.get()


@contextmanager
def speaking(language: str) -> Iterator[None]:
    """Texts made inside are in this language, or in English if it has no catalogue."""
    token = _current.set(supported(language) or ENGLISH)
    try:
        yield
    finally:
        _current.reset(token)


@cache
def translations(language: str) -> NullTranslations:
    """Compiled in memory, so that a language is one file and needs no build step."""
    if language == ENGLISH:
        return NullTranslations()
    from babel.messages.mofile import write_mo
    from babel.messages.pofile import read_po

    compiled = io.BytesIO()
    with (CATALOGUES / f"{language}.po").open("rb") as file:
        write_mo(compiled, read_po(file))
    return GNUTranslations(io.BytesIO(compiled.getvalue()))
