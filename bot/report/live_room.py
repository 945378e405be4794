"""A live room's conversation, as the database holds it."""

import asyncio

from bot.report.conversation import Conversation
from bot.service.schedule import wall_clock
from bot.settings.operator import OperatorSettings
from bot.settings.policy import platform_name
from bot.stored_room import open_room
from engine.errors import UserError
from engine.links.model import load_model
from storage import history


def conversation_in(settings: OperatorSettings, room_id: str, last: int) -> Conversation:
    return asyncio.run(_read(settings, room_id, last))


async def _read(settings: OperatorSettings, room_id: str, last: int) -> Conversation:
    async with open_room(settings, room_id) as (database, room), database.read() as session:
        cutoff = settings.policy.cutoff(room, wall_clock())
        stored, total = await history.latest_by_time(session, room, cutoff, last)
    if not stored:
        raise UserError(f"{room_id} has no messages yet; `unbraid import` loads its history")
    own = settings.policy.settings(room)
    return Conversation(
        title=room.title,
        linked=[(each.message, each.link) for each in stored],
        threshold=own.link_threshold,
        model=load_model(settings.encoder, settings.weights),
        encoder=settings.encoder,
        left_out=total - len(stored),
        shows_relations=platform_name(room.id) != "discord",
    )
