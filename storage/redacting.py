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
from storage.outbox import Action, Content, Entry
from storage.schema import posts, quotes
from storage.session import Session, in_lists

# After so many changes a post shows no more new text. A line that is edited again is then taken
# out, and so a run of edits causes only a few calls to the platform.
MOST_CORRECTIONS = 3
_BATCH = 50  # posts in memory at a time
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

    def without_them(entry: Entry) -> Content | None:
        if entry.content.post.kind in _SUGGESTIONS:
            return None  # it makes no sense in part
        return _redacted(entry.content, partial(after_erasure, erased=by_post[entry.serial]))

    await _rewrite(session, by_post, without_them)


async def edited(session: Session, room_key: int, number: int, edit: Edit) -> bool:
    """Take the message's earlier text out of the posts that quote it. False if there are none."""
    await promotions.follow_edit(session, room_key, number, edit.new)
    quoting = select(quotes.c.post).filter_by(room=room_key, number=number).order_by(quotes.c.post)
    serials = await session.column(quoting)

    def corrected(entry: Entry) -> Content | None:
        # The reader of a private post may have lost the right to the room's new text.
        frozen = entry.content.post.private_to or entry.revision >= MOST_CORRECTIONS
        own = edit._replace(showable=False) if frozen else edit
        return _redacted(entry.content, partial(after_edit, edited=(room_key, number), edit=own))

    await _rewrite(session, serials, corrected)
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


async def _rewrite(
    session: Session, serials: Collection[int], rewritten: Callable[[Entry], Content | None]
) -> None:
    """None withdraws a post. They go in batches, since a digest has a copy for each subscriber."""
    for batch in in_lists(sorted(serials), _BATCH):
        withdrawn, redacted, restated = [], {}, {}
        for entry in await outbox.lock_all(session, batch):
            if entry.action is Action.WITHDRAW:
                continue
            if (new := rewritten(entry)) is None:
                withdrawn.append(entry.serial)
            elif new.post.view != entry.content.post.view:
                redacted[entry.serial] = replace(new, post=replace(new.post, redacted=True))
            elif new != entry.content:
                restated[entry.serial] = new
        if withdrawn:
            await outbox.withdraw(session, withdrawn)
        await outbox.redact(session, redacted)
        await outbox.restate(session, restated)


def _redacted(content: Content, change: Callable[[Traced], Traced]) -> Content | None:
    """None if nothing of the post should stay."""
    if content.provenance is None:  # it was lost, restored, or made before format 0003
        return None
    before = Traced(content.post.view, content.provenance)
    view, provenance = after = change(before)
    emptied = _quotes_any(before) and not _quotes_any(after)
    if emptied and content.post.kind is not PostKind.DIGEST and not before.view.image:
        return None
    post = replace(content.post, view=view)
    return replace(content, post=post, provenance=provenance, shorter=None)


def _quotes_any(traced: Traced) -> bool:
    return any(line.links for line in traced.provenance.lines)
