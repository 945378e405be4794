"""Finds the messages that ask something, also among those that did not arrive live."""

import asyncio
from collections.abc import Sequence
from datetime import timedelta

from bot.service.context import Context
from engine.acts.tagger import ActTagger
from engine.answers.askings import could_ask, stands_alone
from engine.text.backlog import Urgency
from storage import answers, rooms, vectors
from storage.messages import Stored
from storage.rooms import Room

_STRETCH = 512  # messages of one room, before the next room's turn


Paused = tuple[Stored, timedelta | None]  # a message, and the time since its parent if known


def with_pauses(chat: Sequence[Stored]) -> list[Paused]:
    times = {each.message.id: each.message.time for each in chat}
    parents = (times.get(each.link.parent or "") for each in chat)
    return [
        (e, e.message.time - said if said else None) for e, said in zip(chat, parents, strict=True)
    ]


def askings(tagger: ActTagger, chat: Sequence[Paused]) -> list[Stored]:
    possible = [(each, pause) for each, pause in chat if could_ask(each.link, pause)]
    acts = tagger.tag([each.message.text for each, _ in possible])
    return [
        each
        for (each, pause), act in zip(possible, acts, strict=True)
        if stands_alone(each.message, each.link, pause, act)
    ]


async def backfill(context: Context) -> bool:
    """Index some of a catch-up, an import or an overflow in each room. False when none moved."""
    async with context.database.read() as session:
        searched = await vectors.unsearched(session)
        behind = [await rooms.find(session, name) for name in filter(context.duty.covers, searched)]
    wanted = [room for room in behind if room and context.policy.settings(room).suggestions_per_day]
    advanced = [await _advance(context, room, searched[room.id]) for room in wanted]
    return any(advanced)


async def _advance(context: Context, room: Room, after: int) -> bool:
    through = min(after + _STRETCH, room.last_number)
    async with context.database.read() as session:
        chat = await answers.stretch(session, room, after, through)
    found = await asyncio.to_thread(askings, context.tagger, with_pauses(chat))
    if await context.vectors.of(room, found, Urgency.REST, questions=True) is None:
        return False
    async with context.database.write(room.id) as session:
        await vectors.mark_searched(session, [(room, after, through)])
    return True
