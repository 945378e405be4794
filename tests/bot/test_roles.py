"""Roles, as far as they can be tested without servers. The rest is in tests/cluster."""

from datetime import UTC, datetime
from typing import get_args

import pytest
from pydantic import ValidationError

from bot.cluster import partitions
from bot.cluster.payloads import pack, unpack
from bot.settings.operator import OperatorSettings
from bot.settings.role import Role
from engine import events
from engine.errors import UserError
from engine.messages import Kind, Message
from engine.views import MessageRef
from storage.keys import Cipher

DATABASE, BROKER = "postgresql://u:hush@db/unbraid?password=hush", "amqp://u:hush@mq/"


@pytest.mark.parametrize(
    ("database", "broker", "role", "cause"),
    [
        (None, None, Role.WORKER, "set UNBRAID_DATABASE_URL and UNBRAID_BROKER_URL"),
        (DATABASE, None, Role.GATEWAY, "set UNBRAID_BROKER_URL"),
        (None, BROKER, Role.WORKER, "set UNBRAID_DATABASE_URL,"),
        (DATABASE, BROKER, None, "add --role"),
    ],
)
def test_roles_and_a_broker_go_together(database, broker, role, cause):
    with pytest.raises(UserError, match=cause):
        OperatorSettings(database_url=database, broker_url=broker).check_role(role)


def test_a_server_is_named_without_its_password():
    settings = OperatorSettings(database_url=DATABASE, broker_url=BROKER)
    assert (settings.database.name, settings.broker.name) == (
        "postgresql://db/unbraid",
        "amqp://mq/",
    )
    assert "hush" not in repr((settings, settings.database))


@pytest.mark.parametrize(
    "setting",
    [
        {"database_url": "mysql://db/unbraid"},
        {"database_url": "postgresql://u:12/hush@db/unbraid"},
        {"broker_url": "amqp://mq:port/"},
        {"cluster": {"share": "3/2"}},
        {"discord": {"shards": "0-3"}},
        {"discord": {"shards": "2-4", "shard_count": 4}},
    ],
)
def test_a_malformed_setting_is_refused(setting):
    with pytest.raises(ValidationError):
        OperatorSettings(**setting)


def test_shares_cover_each_partition_once_and_a_server_stays_together():
    shares = [partitions.preferred(f"{n}/3", other_workers=0) for n in (1, 2, 3)]
    assert sorted(number for share in shares for number in share) == list(range(partitions.COUNT))
    assert [len(partitions.preferred("", others)) for others in (0, 1, 3, 99)] == [32, 16, 8, 1]
    # Fixed numbers, since events may wait in their queues across an upgrade.
    ids = ("discord:1", "discord:1/2", "discord:1/3", "telegram:-100")
    assert [partitions.partition_of(each) for each in ids] == [0, 0, 0, 10]


def test_every_kind_of_event_crosses_the_broker_unchanged():
    now, link = datetime(2026, 3, 1, 1, 2, 3, 4, UTC), ("t.me/a/1", MessageRef("r", "1"))
    sent = [
        Message("1", now, "a", "Ада", "\0 🙂", "0", "r", "7", Kind.BOT, ("b",), True),
        events.Edited("r", "1", now, "a", "text", ("b",)),
        events.Deleted("r", ("1", "2")),
        events.Reacted("r", "1", "a", "👍", False, "9"),
        events.Command("r", "2", now, "a", "thread", "t.me/a/1", handle="h", links=(link,)),
        events.ButtonPressed("r", "3", now, "a", "4", "next", outside=True),
        events.MemberJoined("r", "a", now),
        events.MemberLeft("r", "a"),
        events.HistoryGranted("r", "a"),
        events.JoinsMissed("r"),
        events.MemberBanned("r", "a", now),
        events.RoomSeen("r", "g", "title", True),
        events.RoomRemoved("r"),
        events.RoomMoved("r", "s"),
        events.LaneRemoved("r", "7"),
    ]
    assert set(map(type, sent)) == set(get_args(events.Event))
    cipher = Cipher(bytes(32))
    assert unpack(cipher, pack(cipher, sent)) == sent
