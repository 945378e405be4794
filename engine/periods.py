"""Lengths of time as members write them, such as `6h`."""

import re
from datetime import timedelta
from typing import NamedTuple

from engine.i18n import ENGLISH, amount, current

_PERIOD = re.compile(r"([1-9][0-9]{0,3})\s*([mhdw])", re.I)
_UNITS = {"m": "minutes", "h": "hours", "d": "days", "w": "weeks"}


class Period(NamedTuple):
    written: str
    length: timedelta


def read_period(text: str) -> Period | None:
    if not (given := _PERIOD.fullmatch(text)):
        return None
    unit = given[2].lower()
    return Period(given[1] + unit, timedelta(**{_UNITS[unit]: int(given[1])}))


def in_words(written: str) -> str:
    """A period as `read_period` writes it, for a sentence. English readers know that form."""
    count, unit = int(written[:-1]), _UNITS[written[-1]].removesuffix("s")
    return written if current() == ENGLISH else amount(count, unit, "short")
