"""Runs an analysis of many messages off the event loop, on the cached sentence vectors."""

import asyncio
from collections.abc import Callable, Sequence
from typing import TypeVar

from bot.core.compute import allow_model_work, compute
from bot.core.core import Core
from bot.core.feature import Component
from bot.core.vectors import MessageVectors
from engine.answers.index import unpack
from engine.messages import Message
from engine.text.backlog import Urgency
from engine.topics.meanings import Meanings, Vectors
from storage import vectors
from storage.messages import Stored
from storage.rooms import Room
from storage.session import Session, in_lists

T = TypeVar("T")


class Analyses(Component):
    def __init__(self, core: Core) -> None:
        super().__init__(core)
        self.running = asyncio.Lock()  # one at a time, which bounds their memory and CPU


async def analyse(
    core: Core,
    session: Session,
    room: Room,
    chat: Sequence[Stored],
    work: Callable[[Meanings], T],
    urgency: Urgency,
    limit: int,
) -> T:
    """`work` may ask for the vectors of `chat`, of which at most `limit` are newly encoded."""
    allow_model_work()
    stored = {each.message.id: each for each in chat}
    ids = {each.number: each.message.id for each in chat}
    known: dict[str, Vectors] = {}
    for part in in_lists(ids, 500):
        packed = await vectors.load(session, [(room.key, number) for number in part])
        known.update(zip((ids[n] for _, n in packed), unpack(list(packed.values())), strict=True))
    loop = asyncio.get_running_loop()

    def through_backlog(messages: Sequence[Message]) -> Vectors | None:
        wanted = [stored[message.id] for message in messages]
        encoding = core.get(MessageVectors).of(room, wanted, urgency)
        return asyncio.run_coroutine_threadsafe(encoding, loop).result()

    meanings = Meanings(core.models.encoder, limit, known, through_backlog)
    async with core.get(Analyses).running:
        return await compute(work, meanings)
