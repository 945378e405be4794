import re
import sqlite3
from contextlib import closing

import pytest
from sqlalchemy import event

from bot.core.language import EVERY
from engine.events import Deleted
from tests.bot.rig import ROOM

WHOLE_ROOM = re.compile(r"SCAN messages|SEARCH messages.*\(room=\?( AND (time|author)>\?)?\)")
SORTS_ALL_BEFORE = re.compile(r"\(room=\? AND number<\?\)\nUSE TEMP B-TREE FOR ORDER BY")


def record_statements(bot):
    statements = []

    @event.listens_for(bot.database.engine.sync_engine, "before_cursor_execute")
    def note(connection, cursor, statement, parameters, core, many):
        statements.append((statement, parameters[0] if many else parameters))

    return statements


def plans_of(bot, statements):
    with closing(sqlite3.connect(bot.data_dir / "unbraid.db")) as database:
        for statement, parameters in statements:
            plan = database.execute(f"EXPLAIN QUERY PLAN {statement}", parameters).fetchall()
            yield statement, "\n".join(step[3] for step in plan)


@pytest.mark.sqlite
async def test_everyday_work_never_walks_a_whole_room(bot):
    statements = record_statements(bot)
    first, _ = await bot.chain("a", "b")
    await bot.say("cy", "c")
    for call in (
        "/thread",
        "/threads",
        "/catchup",
        "/link 1 3",
        "/threads",
        "/unlink 3",
        "/optout",
    ):
        assert await bot.ask("cy", call)
    await bot.submit(Deleted(ROOM, (first,)))
    await bot.say("ben", "d")
    for statement, plan in plans_of(bot, statements):
        assert not WHOLE_ROOM.search(plan), statement


@pytest.mark.sqlite
async def test_judging_the_language_does_not_sort_a_whole_room(bot):
    statements = record_statements(bot)
    for number in range(EVERY):
        await bot.say("ana", f"note {number}")
    for statement, plan in plans_of(bot, statements):
        assert not SORTS_ALL_BEFORE.search(plan), statement
