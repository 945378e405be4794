import re
import sqlite3
from contextlib import closing

import pytest
from sqlalchemy import event

from engine.events import Deleted
from tests.bot.rig import ROOM

WHOLE_ROOM = re.compile(r"SCAN messages|SEARCH messages.*\(room=\?( AND (time|author)>\?)?\)")


@pytest.mark.sqlite
async def test_everyday_work_never_walks_a_whole_room(bot):
    statements = []

    @event.listens_for(bot.database.engine.sync_engine, "before_cursor_execute")
    def note(connection, cursor, statement, parameters, core, many):
        statements.append((statement, parameters[0] if many else parameters))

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
    with closing(sqlite3.connect(bot.data_dir / "unbraid.db")) as database:
        for statement, parameters in statements:
            plan = database.execute(f"EXPLAIN QUERY PLAN {statement}", parameters).fetchall()
            assert not WHOLE_ROOM.search("\n".join(step[3] for step in plan)), statement
