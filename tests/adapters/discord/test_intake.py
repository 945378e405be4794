from datetime import UTC, datetime

from adapters.discord.intake import Intake
from engine.events import Command, RoomSeen
from engine.messages import Message
from engine.tasks import Tasks
from tests.adapters.recording_host import RecordingHost

ROOM, NOW = "discord:1/2", datetime(2026, 1, 1, tzinfo=UTC)


async def test_a_command_behind_its_rooms_other_events_hurries_the_host():
    host, tasks = RecordingHost(), Tasks()
    intake = Intake(host, None, tasks, None)
    intake.see(RoomSeen(ROOM, "discord:1", "general"))
    intake.put(Message("3", NOW, "ada", "Ada", "hello", room=ROOM))
    assert host.hurried == 0
    intake.put(Command(ROOM, "4", NOW, "ada", "threads", ""))
    assert host.hurried == 1
    await tasks.cancel()
