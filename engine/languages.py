"""Which languages there are, and which one is being spoken."""

import io
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache
from gettext import GNUTranslations, NullTranslations
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:  # slow to import, and not needed for English
    from babel.messages.catalog import Catalog


ENGLISH = "en"  # the language of the source, which needs no catalogue
AUTO = "auto"  # the value of a room's setting that follows its messages
CATALOGUES = Path(__file__).parent / "i18n" / "catalogues"

_current = ContextVar("language", default=ENGLISH)


@cache
def available() -> tuple[str, ...]:
    return (ENGLISH, *sorted(path.stem for path in CATALOGUES.glob("*.po")))


def code_of(tag: str | None) -> str:
    """The language in a platform's tag, such as `pt` in `pt-BR`."""
    return re.split("[-_]", tag or "")[0].lower()


def supported(tag: str | None) -> str | None:
    return code_of(tag) if code_of(tag) in available() else None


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

    compiled = io.BytesIO()
    write_mo(compiled, read_catalogue(language))
    return GNUTranslations(io.BytesIO(compiled.getvalue()))


def read_catalogue(language: str) -> "Catalog":
    from babel.messages.pofile import read_po

    with (CATALOGUES / f"{language}.po").open("rb") as file:
        return read_po(file)


def texts_of(language: str) -> Iterator[tuple[Sequence[str], Sequence[str]]]:
    """Each English text and its translation, both in all their forms."""
    for message in read_catalogue(language):
        if message.id:
            yield forms_of(message.id), forms_of(message.string or "")


def forms_of(text: str | Sequence[str]) -> Sequence[str]:
    return [text] if isinstance(text, str) else text
