"""What DiscordChatExporter's JSON and HTML exports have in common."""

import re
from collections.abc import Iterable, Iterator
from datetime import UTC, datetime, timedelta
from itertools import chain, islice

from adapters.exports.chat import Numbered
from engine.messages import Kind

_EPOCH = datetime(2015, 1, 1, tzinfo=UTC)
_SNOWFLAKE = re.compile(r"[0-9]{1,20}")


def time_of(snowflake: str) -> datetime | None:
    """An id starts with the millisecond in which it was made."""
    if not _SNOWFLAKE.fullmatch(snowflake):
        return None
    return _EPOCH + timedelta(milliseconds=int(snowflake) >> 22)


def speaker(user: str, username: str, is_bot: bool, is_webhook: bool) -> tuple[str, Kind]:
    """The author as the live adapter names them: a bridge posts many people through one webhook."""
    if is_webhook:
        return f"{user}:{username}", Kind.MESSAGE
    return user or username, Kind.BOT if is_bot else Kind.MESSAGE


def oldest_first(entries: Iterable[Numbered]) -> Iterator[Numbered]:
    """An export made with `--reverse` starts with the newest message."""
    rest = iter(entries)
    opening = list(islice(rest, 2))
    everything = chain(opening, rest)
    if len(opening) == 2 and opening[0][1].time > opening[1][1].time:
        return iter(sorted(everything, key=lambda entry: (entry[1].time, -entry[0])))
    return everything
