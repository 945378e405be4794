"""What a member types to search: words or a pattern, and filters on the author and the time."""

import math
import re
from dataclasses import dataclass, replace
from datetime import date, datetime, time, timedelta

from engine.errors import UserError
from engine.i18n import _
from engine.patterns.language import is_pattern, parse
from engine.patterns.plain_search import query_terms
from engine.patterns.tree import Pattern
from engine.periods import read_period

_QUOTES = str.maketrans(dict.fromkeys("“”„«»", '"'))  # phones put in their language's own
# A phrase in quotes is matched too, so that a filter's name within it stays text.
_FILTER = re.compile(r'(?<!\S)(from|since|until):(?:"([^"]*)"|(\S*))|"[^"]*"', re.I)
# Minutes need `since:`, as "5m" is more often a length.
_LAST_PERIOD = re.compile(r"(?<=\s)[1-9][0-9]{0,3}[hdw]$", re.I)


@dataclass(frozen=True, slots=True)
class Query:
    words: str  # empty if there are only filters
    pattern: Pattern | None = None
    authors: tuple[str, ...] = ()  # names or ids, any of which will do
    since: float = -math.inf  # Unix times
    until: float = math.inf


def read_query(text: str, now: datetime) -> Query:
    """A period counts back from `now`, and a date is in its zone."""
    filters: list[tuple[str, str]] = []

    def take(found: re.Match[str]) -> str:
        if found[1]:
            filters.append((found[1].lower(), found[2] or found[3] or ""))
        return "" if found[1] else found[0]

    words = _FILTER.sub(
        take, _LAST_PERIOD.sub(r"since:\g<0>", text.translate(_QUOTES).strip())
    ).strip()
    query = Query(words, parse(words) if is_pattern(words) else None)
    if query.pattern is None and (words or not filters):
        query_terms(words)
    for name, value in filters:
        if name == "since":
            query = replace(query, since=_moment(value, now, timedelta()))
        elif name == "until":
            query = replace(query, until=_moment(value, now, timedelta(days=1)))
        elif value.strip("@ "):
            query = replace(query, authors=(*query.authors, value))
        else:
            raise UserError(_("Put the name right after the colon, as in from:Mira."))
    return query


def _moment(value: str, now: datetime, into_day: timedelta) -> float:
    if period := read_period(value):
        return now.timestamp() - period.length.total_seconds()
    try:
        return (
            datetime.combine(date.fromisoformat(value), time(), now.tzinfo) + into_day
        ).timestamp()
    except (ValueError, OverflowError):
        raise UserError(_("Give a period or a date, as in since:7d or until:2026-03-01.")) from None
