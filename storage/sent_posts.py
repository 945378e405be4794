"""Logs the posts that hold members' words, so that a restored backup can still withdraw them."""

import hashlib
from base64 import b64decode, b64encode
from collections import defaultdict
from collections.abc import Mapping, Sequence
from datetime import datetime

from sqlalchemy import bindparam, delete, select

from storage import delivery, erasure_table, faq, outbox, rooms, titles
from storage.erasure_log import Posted
from storage.messages import KEPT
from storage.outbox import Action, Entry
from storage.schema import messages, posts, quotes
from storage.session import Session, in_lists

_ROW = select(posts).where(posts.c.serial == bindparam("entry"))
_QUOTES = select(quotes.c.room, quotes.c.number).where(quotes.c.post == bindparam("entry"))
_VERSIONS = select(*messages.c["address", "time", "edited"]).where(
    KEPT, messages.c.room == bindparam("room"), messages.c.number.in_(bindparam("numbers"))
)


async def finish(
    session: Session, entry: Entry, parts: Sequence[str], now: datetime, lost: bool = False
) -> None:
    """`delivery.finish`, with its entry in the erasure log."""
    await delivery.finish(session, entry, parts, lost)
    for row in await session.rows(_ROW, entry=entry.serial):
        quoted = defaultdict(list)
        for room_key, number in await session.rows(_QUOTES, entry=entry.serial):
            quoted[room_key].append(number)
        outdated = row.action is not None
        if (parts or lost) and (quoted or row.caller or outdated):
            posted = Posted(
                scope=row.room_id,
                post=row.key,
                envelope=b64encode(row.envelope).decode(),
                expires=row.expires,
                parts=tuple(outbox.stored_parts(session, entry.content.post, parts)),
                unconfirmed=lost,
                quoted=quoted,
                checksum=None if outdated else await _checksum(session, quoted),
                caller=row.caller,
                command=row.command,
            )
            await erasure_table.record(session, posted, now)
        # A room's removal ends all its posts in the log, and nothing would ever drop a later entry.
        elif (entry.parts or entry.unconfirmed) and await rooms.find(session, row.room_id):
            only_withdrawn = entry.action is Action.WITHDRAW and entry.revision == 1
            end = Posted(row.room_id, row.key, expires=entry.expires if only_withdrawn else None)
            await erasure_table.record(session, end, now)


async def repeat(session: Session, posted: Posted) -> None:
    """The log holds no text, so from now on the post can be withdrawn but not redacted."""
    if posted.envelope is None:
        return  # what ended it has an entry of its own, or the backup does that again by itself
    state = {
        "envelope": b64decode(posted.envelope),
        "content": None,
        "action": None,
        "due": None,
        "sender": None,
        "unconfirmed": posted.unconfirmed,
        "caller": posted.caller,
        "command": posted.command,
    }
    before = await session.value(select(posts.c.action).filter_by(key=posted.post))
    insert = session.upsert(posts).values(
        key=posted.post, room_id=posted.scope, revision=0, expires=posted.expires, **state
    )
    upsert = insert.on_conflict_do_update(index_elements=["key"], set_=state)
    serial = await session.value(upsert.returning(posts.c.serial))
    await outbox.set_parts(session, serial, posted.parts)
    await session.run(delete(quotes).filter_by(post=serial))
    if before == Action.WITHDRAW or posted.checksum != await _checksum(session, posted.quoted):
        # No erasure or edit could reach words that this database does not have.
        await outbox.withdraw(session, [serial])
    else:
        quoted = [(key, number) for key, numbers in posted.quoted.items() for number in numbers]
        await outbox.note_quotes(session, serial, quoted)


async def _checksum(session: Session, quoted: Mapping[int, Sequence[int]]) -> str:
    """Tells which messages, FAQ entries and titles have these numbers, and of their last edits."""
    found = []
    for room_key, numbers in quoted.items():
        for some in in_lists(numbers):
            rows = await session.rows(_VERSIONS, room=room_key, numbers=some)
            found += [" ".join(map(str, row)) for row in rows]
        found += await faq.ids_quoted(session, room_key, numbers)
        found += await titles.commands(session, room_key, numbers)
    return hashlib.sha256("\n".join(sorted(found)).encode()).hexdigest()[:16]
