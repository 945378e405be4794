"""Runs the analyses of topics off the event loop, one at a time, on the service's vectors."""

import asyncio
from collections.abc import Callable, Mapping, Sequence
from typing import TYPE_CHECKING, TypeVar

from bot.service.context import Context
from engine.answers.index import unpack
from engine.messages import Message
from engine.text.backlog import Urgency
from engine.topics.meanings import Meanings, Vectors
from engine.topics.topic import LEAST_LABELS, Topic
from storage import topics, vectors
from storage.messages import Stored
from storage.rooms import Room
from storage.session import Session, in_lists

if TYPE_CHECKING:
    from engine.topics.learning import Verdict

T = TypeVar("T")


async def analyse(
    context: Context,
    session: Session,
    room: Room,
    chat: Sequence[Stored],
    work: Callable[[Meanings], T],
    urgency: Urgency,
    limit: int,
) -> T:
    """`work` may ask for the vectors of `chat`, of which at most `limit` are newly encoded."""
    stored = {each.message.id: each for each in chat}
    ids = {each.number: each.message.id for each in chat}
    known: dict[str, Vectors] = {}
    for part in in_lists(ids, 500):
        packed = await vectors.load(session, room, part)
        known.update(zip((ids[n] for n in packed), unpack(list(packed.values())), strict=True))
    loop = asyncio.get_running_loop()

    def through_backlog(messages: Sequence[Message]) -> Vectors | None:
        wanted = [stored[message.id] for message in messages]
        encoding = context.vectors.of(room, wanted, urgency)
        return asyncio.run_coroutine_threadsafe(encoding, loop).result()

    meanings = Meanings(context.encoder, limit, known, through_backlog)
    return await loop.run_in_executor(context.analyst, work, meanings)


async def verdicts(
    context: Context, session: Session, room: Room, stated: Sequence[Topic], urgency: Urgency
) -> Mapping[str, "Verdict"]:
    """For the topics with enough labels. Nothing is kept, so an erased message teaches nothing."""
    if context.policy.settings(room).learning == "off":
        return {}
    found = {}
    for topic in stated:
        labels = await topics.labels(session, room, topic)
        if len(labels) >= 2 * LEAST_LABELS:
            votes = [(stored.message, on) for stored, on in labels]

            def work(meanings: Meanings) -> "Verdict | None":
                from engine.topics.learning import learn_topic  # scikit-learn takes a second

                return learn_topic(topic, votes, meanings)  # noqa: B023  (awaited in this turn)

            chat = [stored for stored, _ in labels]
            if verdict := await analyse(context, session, room, chat, work, urgency, len(chat)):
                found[topic.name] = verdict
    return found
