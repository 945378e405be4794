"""The one way out for a post that draws on members' words."""

from collections.abc import Awaitable, Callable, Collection, Sequence
from contextlib import AbstractAsyncContextManager, nullcontext
from dataclasses import dataclass, replace
from datetime import timedelta
from typing import NamedTuple

from bot.core import changes
from bot.core.core import Core
from bot.core.views.provenance import trace
from bot.core.views.reader import Reader
from engine.errors import UserError
from engine.events import Deleted
from engine.i18n import _
from engine.messages import Message
from engine.redaction import Quote, Traced
from engine.views import MessageRef, Post, View
from storage import inbox, messages, outbox, rooms
from storage.outbox import Content, Echo
from storage.session import Session

REBUILDS = 5  # of a view whose messages are erased, edited or hidden by a join while it is made
COPIES_AT_ONCE = 5  # in one transaction, for which every other writer waits

Quoted = dict[Quote, Message]


@dataclass(frozen=True, slots=True)
class Draft:
    post: Post
    life: timedelta  # after which it is no longer worth sending
    readers: Collection[Reader] = ()  # through which it was built
    hint: View | None = None  # see `outbox.Content`
    owner: str | None = None  # the only member who may press its buttons
    echo: Echo | None = None
    replaces: int | None = None  # the entry whose post it takes the place of
    feed: str | None = None  # the subscription that it is sent for
    shorter: View | None = None  # see `outbox.Content`
    points_to: str | None = None  # see `outbox.Content`

    def references(self) -> list[MessageRef]:
        views = (self.post.view, self.shorter)
        return [each for view in views if view for each in view.references()]


class Copy(NamedTuple):
    address: Callable[[Draft], Draft]  # makes it one recipient's, and leaves the view as it is
    claim: Callable[[Session, Draft], Awaitable[bool]]  # as in `publish`


async def publish(
    core: Core,
    build: Callable[[Session], Awaitable[Draft | None]],
    claim: Callable[[Session, Draft], Awaitable[bool]],
    turn: Callable[[], AbstractAsyncContextManager[object]] = nullcontext,
) -> bool:
    """Build a post on a snapshot, and queue it if all that it quotes still stands as it was read.

    `claim` runs in the transaction that queues the post, and may call it off. `turn` is held while
    building. Returns False if the messages changed under every attempt.
    """
    return await publish_copies(core, build, [Copy(lambda draft: draft, claim)], turn)


async def publish_copies(
    core: Core,
    build: Callable[[Session], Awaitable[Draft | None]],
    copies: Sequence[Copy],
    turn: Callable[[], AbstractAsyncContextManager[object]] = nullcontext,
) -> bool:
    """Like `publish`, for a view that is built once and sent to many."""
    waiting = list(copies)
    for _attempt in range(REBUILDS):
        async with turn(), core.database.read() as session:
            draft = await build(session)
            if draft is None:
                return True
            quoted = await _quoted(session, draft)
        if await erase_gone(core, draft.references()):
            continue
        content = _content(core, draft, quoted)
        while await _queue_copies(core, draft, content, quoted, waiting[:COPIES_AT_ONCE]):
            del waiting[:COPIES_AT_ONCE]
            if not waiting:
                return True
    return False


async def _queue_copies(
    core: Core, draft: Draft, content: Content, quoted: Quoted, copies: Sequence[Copy]
) -> bool:
    """False, with none of them queued, if the view has to be built again."""
    drafts = [each.address(draft) for each in copies]
    sources = {message.room for message in quoted.values()}
    async with core.database.write(draft.post.room, *sources) as session:
        allowed = [await reader.still_allowed(session) for own in drafts for reader in own.readers]
        if not all(allowed) or await _load(session, quoted) != quoted:
            return False
        for each, own in zip(copies, drafts, strict=True):
            if await each.claim(session, own):
                addressed = replace(content, post=own.post, owner=own.owner)
                await _store(core, session, own, addressed, quoted)
    core.courier.wake(draft.post.room)
    return True


async def queue(core: Core, session: Session, draft: Draft) -> None:
    """For a post that was built in this very transaction. Wake the courier after the commit."""
    quoted = await _quoted(session, draft)
    await _store(core, session, draft, _content(core, draft, quoted), quoted)


async def erase_gone(core: Core, references: Collection[MessageRef]) -> bool:
    """Erase what the platform deleted without saying so, and say whether there was any."""
    found = False
    for room_id in {each.room for each in references}:
        own = [each for each in references if each.room == room_id]
        if gone := await core.platforms[room_id].gone(own):
            await changes.apply(core, Deleted(room_id, tuple(gone)))
            found = True
        # The check may also have found edits, which wait in the room's backlog.
        await core.wait_for_changes(room_id, {each.id for each in own})
    return found


async def _quoted(session: Session, draft: Draft) -> Quoted:
    """What the readers handed out, and whatever else the view links to."""
    quoted = await _load(session, {quote for each in draft.readers for quote in each.quoted})
    linked = {(each.room, each.id) for each in draft.references()}
    for room_id, message_id in linked - {(each.room, each.id) for each in quoted.values()}:
        room = await rooms.find(session, room_id)
        if room and (stored := await messages.find(session, room, message_id)):
            quoted[room.key, stored.number] = stored.message
    for room_id in {message.room for message in quoted.values()}:
        if await inbox.has_failed(session, room_id):
            raise UserError(_("An erasure here has failed, so I quote nothing until it is done."))
    return quoted


async def _load(session: Session, quotes: Collection[Quote]) -> Quoted:
    found: Quoted = {}
    for key in {key for key, _number in quotes}:
        if room := await rooms.by_key(session, key):
            stored = await messages.numbered(session, room, [n for k, n in quotes if k == key])
            found |= {(key, each.number): each.message for each in stored}
    return found


def _content(core: Core, draft: Draft, quoted: Quoted) -> Content:
    titles = {q: each.text for reader in draft.readers for q, each in reader.titled.items()}
    provenance = trace(draft.post.view, quoted, titles)
    content = Content(draft.post, draft.hint, draft.owner, core.clock(), provenance)
    shorter = Traced(draft.shorter, trace(draft.shorter, quoted, titles)) if draft.shorter else None
    return replace(content, shorter=shorter, points_to=draft.points_to)


async def _store(
    core: Core, session: Session, draft: Draft, content: Content, quoted: Quoted
) -> None:
    shown = {*quoted, *(quote for reader in draft.readers for quote in reader.cited.values())}
    shown.update(*(reader.titled for reader in draft.readers))
    if draft.replaces is None:
        await outbox.add(session, content, core.clock() + draft.life, shown, draft.echo, draft.feed)
    else:
        await outbox.revise(session, draft.replaces, content, shown)
