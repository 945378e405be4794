"""Makes posts and lanes' names follow erasures and edits. Wake the sender after the commit."""

from collections import defaultdict
from collections.abc import Callable, Collection
from dataclasses import replace
from datetime import datetime
from functools import partial
from typing import Any

from sqlalchemy import ColumnElement, Select, select

from engine.redaction import Edit, Quote, Traced, after_edit, after_erasure
from engine.views import PostKind
from storage import outbox, promotions
from storage.outbox import Action, Entry
from storage.schema import posts, quotes
from storage.session import Session

# After so many changes a post shows no more new text. A line that is edited again is then taken
# out, and so a run of edits causes only a few calls to the platform.
MOST_CORRECTIONS = 3
_SUGGESTIONS = (PostKind.LINK_SUGGESTION, PostKind.ANSWER_SUGGESTION)


async def erased(session: Session, room_key: int, numbers: Select[Any], whole: bool) -> None:
    """Take these messages out of the posts that quote them, or withdraw those posts `whole`."""
    await promotions.clear_names(session, room_key, numbers)
    quoting = (quotes.c.room == room_key, quotes.c.number.in_(numbers))
    if whole:
        await outbox.withdraw(session, select(quotes.c.post).where(*quoting))
        return
    by_post: defaultdict[int, set[Quote]] = defaultdict(set)
    for post, number in await session.rows(select(quotes.c.post, quotes.c.number).where(*quoting)):
        by_post[post].add((room_key, number))
    for serial in sorted(by_post):
        entry = await outbox.lock(session, serial)
        if entry and entry.content.post.kind in _SUGGESTIONS:
            await outbox.withdraw(session, [serial])  # it makes no sense in part
        elif entry:
            await _redact(session, entry, partial(after_erasure, erased=by_post[serial]))


async def edited(session: Session, room_key: int, number: int, edit: Edit) -> bool:
    """Take the message's earlier text out of the posts that quote it. False if there are none."""
    await promotions.follow_edit(session, room_key, number, edit.new)
    quoting = select(quotes.c.post).filter_by(room=room_key, number=number).order_by(quotes.c.post)
    serials = await session.column(quoting)
    for serial in serials:
        if entry := await outbox.lock(session, serial):
            # The reader of a private post may have lost the right to the room's new text.
            frozen = entry.content.post.private_to or entry.revision >= MOST_CORRECTIONS
            own = edit._replace(showable=False) if frozen else edit
            await _redact(session, entry, partial(after_edit, edited=(room_key, number), edit=own))
    return bool(serials)


async def withdraw_echoes(
    session: Session,
    room_id: str,
    *,
    caller: str | None = None,
    commands: Collection[str] | None = None,
    before: datetime | None = None,
) -> bool:
    """Withdraw the room's posts that echo a caller, or those that match. False if none do."""
    chosen: ColumnElement[bool] = (posts.c.room_id == room_id) & posts.c.caller.is_not(None)
    if caller is not None:
        chosen &= posts.c.caller == caller
    if commands is not None:
        chosen &= posts.c.command.in_(commands)
    if before is not None:
        chosen &= posts.c.expires < before
    return await outbox.withdraw(session, select(posts.c.serial).where(chosen)) > 0


async def _redact(session: Session, entry: Entry, change: Callable[[Traced], Traced]) -> None:
    content = entry.content
    if entry.action is Action.WITHDRAW:
        return
    if content.provenance is None:  # it was lost, restored, or made before format 0003
        await outbox.withdraw(session, [entry.serial])
        return
    before = Traced(content.post.view, content.provenance)
    view, provenance = after = change(before)
    emptied = _quotes_any(before) and not _quotes_any(after)
    if emptied and content.post.kind is not PostKind.DIGEST and not before.view.image:
        await outbox.withdraw(session, [entry.serial])
        return
    changed = replace(content, post=replace(content.post, view=view), provenance=provenance)
    if view != before.view:
        redacted = replace(changed, post=replace(changed.post, redacted=True))
        await outbox.revise(session, entry.serial, redacted)
    elif changed != content:
        await outbox.restate(session, entry, changed)


def _quotes_any(traced: Traced) -> bool:
    return any(line.links for line in traced.provenance.lines)
