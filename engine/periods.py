"""Lengths of time as members write them, such as `6h`."""

import re
from datetime import timedelta
from typing import NamedTuple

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
