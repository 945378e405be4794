"""What the bot says in a chat, in the language of its readers. See docs/reference/languages.md."""

from engine.i18n.formats import amount, day, decimal, duration, listed, moment, number, percent
from engine.i18n.texts import N_, _, ngettext, nstyled, pgettext, styled
from engine.languages import ENGLISH, available, current, speaking, supported

__all__ = [
    "ENGLISH",
    "N_",
    "_",
    "amount",
    "available",
    "current",
    "day",
    "decimal",
    "duration",
    "listed",
    "moment",
    "ngettext",
    "nstyled",
    "number",
    "percent",
    "pgettext",
    "speaking",
    "styled",
    "supported",
]
