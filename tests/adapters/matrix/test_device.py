"""The device's signature and key store, and the count of what it could not decrypt."""

import json
import sqlite3
from contextlib import closing
from datetime import UTC, datetime, timedelta

from adapters import unreadable
from adapters.platform import RetryLater
from engine.messages import Message
from tests.adapters.matrix.test_encryption import withhold_keys
from tests.adapters.recording_host import until


async def master_key(rig):
    ada = rig.world.clients["ada"]
    body = json.dumps({"device_keys": {rig.world.bot: []}})
    headers = {"Authorization": f"Bearer {ada.access_token}"}
    answer = await (await ada.send("POST", "/_matrix/client/v3/keys/query", body, headers)).json()
    return next(iter(answer["master_keys"][rig.world.bot]["keys"].values()))


async def test_keys_whose_upload_got_no_answer_are_not_lost(outside):
    outside.relay.plan("/device_signing/", "lose answer")
    outside.start()
    assert isinstance(await outside.failure(), RetryLater)
    uploaded = await master_key(outside)
    assert "not cross-signed" in await outside.problems()
    await outside.join()
    assert await master_key(outside) == uploaded
    assert not await outside.problems()


async def test_other_keys_are_replaced_only_when_the_operator_names_them(plain, caplog):
    first = await master_key(plain)
    await plain.stop()
    plain.host.values.clear()  # as with a new database
    advice = f"UNBRAID_MATRIX__REPLACE_MASTER_KEY={first} "
    assert advice in await plain.problems()
    await plain.resume(replace_master_key="another key")
    await plain.settle()
    assert advice in caplog.text
    assert await master_key(plain) == first

    await plain.stop()
    await plain.resume(replace_master_key=first)
    assert await master_key(plain) != first
    assert not await plain.problems()


def run_sql(path, statement):
    with closing(sqlite3.connect(path)) as database, database:
        database.execute(statement)


async def test_a_lost_or_damaged_store_fails_the_check_and_means_a_new_device(encrypted):
    master = await master_key(encrypted)
    for damage in (
        lambda path: path.unlink(),
        lambda path: path.write_bytes(b""),
        lambda path: path.write_bytes(path.read_bytes()[:50]),
        lambda path: path.write_bytes(path.read_bytes()[:-4096]),
        lambda path: run_sql(path, "DELETE FROM accounts"),
        lambda path: run_sql(path, "UPDATE accounts SET shared = 0"),  # keys that nio made anew
        lambda path: run_sql(path, "UPDATE accounts SET account = substr(account, 1, 99)"),
    ):
        before = encrypted.store
        await encrypted.stop()
        damage(before)
        assert "missing or damaged" in await encrypted.problems()
        await encrypted.resume()
        assert encrypted.store != before
    assert len(await encrypted.devices()) == 1
    assert await master_key(encrypted) == master
    assert not await encrypted.problems()
    encrypted.world.devices_changed()
    await encrypted.settle()


async def test_a_store_that_is_emptied_while_the_bot_runs_is_replaced(encrypted):
    encrypted.store.write_bytes(b"")
    await encrypted.world.say("ada", "wakes the sync")
    assert await encrypted.failure()
    await encrypted.resume()
    encrypted.world.devices_changed()
    await encrypted.settle()


async def test_unreadable_messages_are_counted_until_their_key_comes(encrypted, caplog):
    world, host = encrypted.world, encrypted.host

    def summary(days_later=0):
        record = host.values.get(unreadable.key_of(world.room))
        return unreadable.summary(record, datetime.now(UTC) + timedelta(days=days_later))

    deliver = await withhold_keys(world, "ben")
    _, last = await world.say("ben", "one"), await world.say("ben", "two")
    await world.delete("ben", await world.say("ben", "withdrawn"))
    await encrypted.settle()
    await until(lambda: summary().startswith("2 messages"))
    assert not summary(days_later=8)
    assert f"of the messages in {world.room_id}" in caplog.text
    assert "2 messages of the last 7 days could not be decrypted" in await encrypted.problems()
    await deliver()
    await host.expect(Message, id=last)
    await until(lambda: not summary())
    assert not await encrypted.problems()
