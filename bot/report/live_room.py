"""A live room's conversation, as the database holds it."""

import asyncio

from adapters.catalog import traits_of
from adapters.clock import machine_time
from bot.core.views.reader import open_reader
from bot.features.answers.questions import questions_among
from bot.features.digests.briefing import attention_to
from bot.operating.stored_room import open_room
from bot.report.conversation import Conversation
from bot.settings.operator import OperatorSettings
from engine.answers.questions import QuestionFinder
from engine.errors import UserError
from engine.links.model import load_model
from storage import history, titles, topics


def conversation_in(
    settings: OperatorSettings, room_id: str, last: int, with_hidden: bool
) -> Conversation:
    return asyncio.run(_read(settings, room_id, last, with_hidden))


async def _read(
    settings: OperatorSettings, room_id: str, last: int, with_hidden: bool
) -> Conversation:
    async with open_room(settings, room_id) as (database, room), database.read() as session:
        reader = await open_reader(session, room, settings.policy, machine_time(), None)
        since = reader.cutoff if with_hidden else reader.since
        stored, total = await history.latest_by_time(session, room, since, last)
        withheld = 0 if with_hidden else await reader.withheld()
        if withheld and not stored:
            raise UserError(
                "This room hides its history from newcomers, and that is all of it;"
                " --with-hidden includes it"
            )
        if not stored:
            raise UserError(f"{room_id} has no messages yet; `unbraid import` loads its history")
        model = load_model(settings.encoder, settings.weights)
        asked = await questions_among(session, room, QuestionFinder(model.tokens), stored)
        attention = await attention_to(session, room, stored)
        stated = await topics.of_room(session, room)
        openings = {each.thread: each.message.id for each in reversed(stored)}
        titled = await titles.of_threads(session, room, openings, since)
    own = settings.policy.settings(room)
    return Conversation(
        title=room.title,
        linked=[(each.message, each.link) for each in stored],
        threshold=own.link_threshold,
        model=model,
        encoder=settings.encoder,
        left_out=total - len(stored) + withheld,
        withheld=withheld,
        stated_topics=stated,
        topic_threshold=own.topic_threshold,
        known_questions=[each.found for each in asked],
        shows_relations=traits_of(room.id).shows_relations,
        score_weights=own.score_weights,
        may_learn=own.learning != "off",
        attention=attention,
        given_titles={openings[thread]: each.text for thread, each in titled.items()},
        timezone=own.timezone,
    )
