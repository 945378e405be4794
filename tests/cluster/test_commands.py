"""The operator's commands with PostgreSQL and RabbitMQ."""

import asyncio
import shutil

import pytest

from bot.cluster.pairing import pair
from bot.operating import doctor, migrate_db
from bot.settings.operator import OperatorSettings
from engine.errors import UserError
from engine.events import Reacted, RoomRemoved
from storage import copying, schema
from storage.database import Server
from storage.opening import open_database
from storage.sqlite import FILE_NAME
from tests import databases
from tests.adapters import story
from tests.adapters.installation import WORLDS, Installation
from tests.bot.rig import ROOM, Bot, text
from tests.cluster.cluster import PATIENCE, eventually
from tests.cluster.servers import PASSWORD, free_port
from tests.storage.test_database import FORMATS

pytestmark = pytest.mark.postgres


def settings_of(bot, **changes):
    url = databases.server_for(bot.folder).url
    paths = {"data_dir": bot.data_dir, "key_file": bot.key_file}
    return OperatorSettings(**{"database_url": url} | paths | changes)


@pytest.fixture
async def old(tmp_path, model):
    """A stopped bot on SQLite, from the first format on."""
    bot = Bot(tmp_path, model)
    bot.server, bot.key_file = None, tmp_path / "keys" / "key"
    for fixture, place in (("1.db", bot.data_dir / FILE_NAME), ("key", bot.key_file)):
        place.parent.mkdir()
        shutil.copy(FORMATS / fixture, place)
    bot.key_file.chmod(0o600)
    for _ in range(9):  # past the fixture's ids and times
        bot.message("ben", "")
    await bot.start()
    await bot.ask("ben", "/forget")
    await bot.submit(Reacted(ROOM, await bot.say("ben", "said since \0"), "ada", "👍"))
    await bot.ask("ada", "/subscribe questions 2h")
    await bot.ask("ada", "/dismiss 3")
    await bot.join("chat:gone")
    await bot.submit(RoomRemoved("chat:gone"))
    yield bot
    await bot.stop()


async def test_an_installation_moves_whole_and_goes_on(old):
    unbraid = Installation(old.folder, databases.environment_for(old.folder))
    with pytest.raises(UserError, match="stop it first"):
        async with old.database.running(alone=True):
            await migrate_db.migrate(settings_of(old))
    tables = schema.metadata.tables.keys() - {"erasures", "sequences"}
    before = {table: await old.rows(table) for table in tables}
    await old.stop()
    assert (await unbraid.call("rooms"))[0] == 2
    assert "unbraid migrate-db" in unbraid.log.read_text()

    status, output = await unbraid.call("migrate-db")
    assert (status, output[:29]) == (0, "Copied 1 room and 4 messages ")
    old.server = databases.server_for(old.folder)
    async with open_database(old.data_dir, old.key_file, old.server) as old.database:
        assert {table: await old.rows(table) for table in tables} == before
    await old.start()
    await old.say("cy", "opted out before the move")
    assert await old.texts() == ["8080", "said since \0"]
    assert "Europe/Berlin" in text(await old.ask("ada", "/config timezone"))
    assert "2 hours" in text(await old.ask("ada", "/subscribe"))
    assert len(await old.rows("alerts")) == 1
    await old.join("chat:new")
    assert [room.key for room in await old.rows("rooms")] == [1, 3]
    with pytest.raises(UserError, match="already has rooms"):
        await migrate_db.migrate(settings_of(old))
    assert (await unbraid.call("backup", "copy.db"))[0] == 2
    assert "pg_dump" in unbraid.log.read_text()
    assert PASSWORD not in output + unbraid.log.read_text()


async def test_after_the_move_no_command_uses_the_old_file_and_erasures_reach_it(old):
    await old.stop()
    await migrate_db.migrate(settings_of(old))
    without_the_url = Installation(old.folder)
    for command in (["rooms"], ["backup", "copy.db"]):
        assert (await without_the_url.call(*command))[0] == 2
        assert "has moved to PostgreSQL" in without_the_url.log.read_text().splitlines()[-1]
    old.server = databases.server_for(old.folder)
    await old.start()
    await old.ask("ada", "/forget")
    old.server = None  # as when the operator goes back to SQLite
    await old.start()
    assert await old.texts() == ["said since \0"]


async def test_a_copy_that_differs_is_not_kept(old, monkeypatch):
    compare = copying._compare

    async def damaged(source, target, table):
        await target.run(schema.messages.update().values(thread=99))
        return await compare(source, target, table)

    with monkeypatch.context() as patch, pytest.raises(UserError, match="messages differs"):
        patch.setattr(copying, "_compare", damaged)
        await migrate_db.migrate(settings_of(old))
    assert "Copied" in (await migrate_db.migrate(settings_of(old)))[0]


async def test_one_process_runs_on_postgresql_without_a_broker(tmp_path):
    async with WORLDS["telegram"](tmp_path) as world, asyncio.timeout(PATIENCE):
        unbraid = Installation(tmp_path, world.environment, databases.environment_for(tmp_path))
        await story.join_talk_configure_edit_delete_and_restart(world, unbraid)
    assert not (tmp_path / "data" / FILE_NAME).exists()


async def test_a_run_without_a_role_goes_with_no_other(bot):
    async with open_database(bot.data_dir, bot.key_file, bot.server) as other:
        for first, second in ((True, True), (True, False), (False, True)):
            with pytest.raises(UserError, match="stop it first"):
                async with bot.database.running(alone=first), other.running(alone=second):
                    pass


async def test_a_worker_that_comes_first_waits_and_makes_no_key(cluster, postgres):
    new = Server(postgres.new_database(), PATIENCE)
    early, keyless = (cluster.machine("worker", {"UNBRAID_DATABASE_URL": new.url}) for _ in "12")
    shutil.rmtree(keyless.folder / "keys")
    for worker in (early, keyless):
        worker.process = await worker.launch(*worker.run_words)

    async def both_wait():
        return all("waiting for a gateway" in each.log.read_text() for each in (early, keyless))

    await eventually(both_wait)
    await keyless.stop()
    assert not (keyless.folder / "keys").exists()
    async with open_database(cluster.folder, cluster.key_file, new), asyncio.timeout(PATIENCE):
        assert b"ready" in await early.process.stdout.readline()


async def test_a_worker_on_another_database_gets_no_events(cluster, postgres):
    await pair(cluster.broker, cluster.database)
    other = Server(postgres.new_database(), PATIENCE)
    async with open_database(cluster.folder, cluster.key_file, other):
        worker = cluster.machine("worker", {"UNBRAID_DATABASE_URL": other.url})
    async with asyncio.timeout(PATIENCE):
        assert (await worker.call(*worker.run_words))[0] == 2
    assert "serves another database" in worker.log.read_text()
    assert "serves another database" in (await worker.call("doctor"))[1]
    await pair(cluster.broker, cluster.database)


async def test_the_doctor_finds_each_server_and_shows_no_password(
    tmp_path, model, rabbitmq, monkeypatch
):
    monkeypatch.setattr(doctor, "load_model", lambda *_: model)
    bot = Bot(tmp_path, model)

    async def failures(**changes):
        settings = settings_of(bot, **{"broker_url": rabbitmq.url} | changes)
        found = [each async for each in doctor.examine(settings)]
        assert {"database", "broker"} <= {subject for subject, _ in found}
        assert "hush" not in repr(found)
        # Earlier tests may have left events and dead letters.
        return {subject: each.text for subject, each in found if "cannot" in each.text}

    assert await failures() == {}
    assert not list(tmp_path.iterdir())
    urls = {"database_url": bot.server.url, "broker_url": rabbitmq.url}
    wrong = {name: url.replace(PASSWORD, "hush-wrong") for name, url in urls.items()}
    refused = await failures(**wrong)
    assert "password" in refused["database"] and "password" in refused["broker"]
    assert "virtual host" in (await failures(broker_url=rabbitmq.url + "other"))["broker"]
    down = {name: f"{url.rpartition(':')[0]}:{free_port()}/" for name, url in urls.items()}
    assert list(await failures(**down)) == ["database", "broker"]
    await bot.start()
    await bot.stop()
    assert "is missing" in (await failures(key_file=tmp_path / "another" / "key"))["database"]
