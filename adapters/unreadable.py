"""The record of a room's messages that an adapter could not decrypt.

The adapter keeps it with `Host.keep`, so a worker and `doctor` find it in the database. It is a
JSON object from each message's id to its time in milliseconds.
"""

import json
from datetime import datetime, timedelta

from engine.i18n import ngettext

LIMIT = 1000  # the oldest entries make way
_COUNTED_FOR = timedelta(days=7)  # as the texts below say


def key_of(room: str) -> str:
    platform, _, own_id = room.partition(":")
    return f"{platform}:unreadable:{own_id}"


def count_since(record: str | None, start: datetime) -> int:
    return sum(time >= start.timestamp() * 1000 for time in json.loads(record or "{}").values())


def summary(record: str | None, now: datetime) -> str:
    """Empty if there is nothing to tell."""
    count = count_since(record, now - _COUNTED_FOR)
    if not count:
        return ""
    if count >= LIMIT:
        return ngettext(
            "{count} or more message of the last 7 days could not be decrypted",
            "{count} or more messages of the last 7 days could not be decrypted",
            count,
        )
    return ngettext(
        "{count} message of the last 7 days could not be decrypted",
        "{count} messages of the last 7 days could not be decrypted",
        count,
    )
