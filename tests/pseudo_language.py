"""A catalogue in which every text is spelled in Greek letters, so that English stands out."""

import re
import string
from contextlib import contextmanager
from functools import cache
from unittest.mock import patch

from babel.messages.catalog import Catalog
from babel.messages.pofile import write_po

from bot.translations import template
from engine import languages

PSEUDO = "el"  # so that dates and units are in Greek letters too
_LETTERS = "αβψδεφγηιξκλμνοπϙρστθωςχυζ"
_GREEK = str.maketrans(string.ascii_letters, _LETTERS + _LETTERS.upper())


def pseudo(text):
    return re.sub(
        r"\{\w+\}|(.)", lambda found: (found[1] or "").translate(_GREEK) or found[0], text
    )


@cache
def _catalogue():
    catalogue = Catalog(PSEUDO, fuzzy=False)
    for message in filter(lambda each: each.id, template()):
        forms = tuple(map(pseudo, languages.forms_of(message.id)))
        catalogue.add(message.id, forms if len(forms) > 1 else forms[0], context=message.context)
    return catalogue


@contextmanager
def pseudo_language(folder):
    """Makes it the only language beside English."""
    with (folder / f"{PSEUDO}.po").open("wb") as file:
        write_po(file, _catalogue())
    try:
        with patch.object(languages, "CATALOGUES", folder):
            _forget_catalogues()
            yield PSEUDO
    finally:
        _forget_catalogues()


def _forget_catalogues():
    languages.available.cache_clear()
    languages.translations.cache_clear()
