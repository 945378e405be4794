import base64
from datetime import UTC, datetime

import pytest
from nio.crypto import decrypt_attachment

from adapters.matrix.power import Powers
from adapters.platform import Refused, RetryLater
from engine.messages import Message
from engine.views import Image, Post
from tests.adapters.matrix.rig import open_rig, view
from tests.adapters.matrix.synapse import free_port
from tests.adapters.matrix.world import PASSWORD, ok, open_client

PNG = base64.b64decode(
    "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg=="
)
LONG = [f"{number} " + "я<😀" * 300 for number in range(8)]


async def set_levels(world, **changes):
    state = await world.clients["ada"].room_get_state_event(world.room_id, "m.room.power_levels")
    await world.set_state("m.room.power_levels", state.content | changes)


@pytest.mark.parametrize("encrypted", [False, True])
async def test_a_long_post_with_a_picture_survives_failures_without_repeats(tmp_path, encrypted):
    async with open_rig(tmp_path, encrypted) as rig:
        world = rig.world
        root = await world.say("ben", "a thread's root")
        post = Post("long", world.room, view(*LONG, image=Image(PNG, "chart")), lane=root)
        limited = (429, {"errcode": "M_LIMIT_EXCEEDED", "retry_after_ms": 1500})
        rig.relay.plan("/send/", "pass", limited)
        with pytest.raises(RetryLater) as error:
            await rig.platform.send(post)
        assert error.value.seconds == 1.5
        # Twice, as aiohttp itself repeats a request once when a reused connection drops.
        rig.relay.plan("/send/", "pass", "lose answer", "lose answer")
        with pytest.raises(RetryLater):
            await rig.platform.send(post)
        await rig.stop()
        await rig.resume()  # the room is quiet, and must still be known
        parts = await rig.platform.send(post)

        *notices, image = events = (await world.bot_events())[1:]
        assert [event.event_id for event in events] == parts
        assert len(notices) > 2
        assert "\n".join(notice.body for notice in notices) == "\n".join(LONG)
        for event in events:
            assert event.decrypted == encrypted
            assert event.source["content"]["m.relates_to"]["event_id"] == root
        data = ok(await world.clients["ada"].download(image.url)).body
        if encrypted:
            data = decrypt_attachment(data, image.key["k"], image.hashes["sha256"], image.iv)
        assert data == PNG


async def test_edit_and_retract_leave_no_old_text(plain):
    world, platform = plain.world, plain.platform
    first = await platform.send(plain.post("quotes a secret"))
    second = await platform.edit(first, plain.post("quotes nothing"))
    assert await platform.edit(first, plain.post("quotes nothing")) == second
    assert await world.posts() == ["quotes nothing"]

    async with open_client(plain.relay.url, world.bot) as world.clients["owner"]:
        ok(await world.clients["owner"].login(PASSWORD))
        await world.edit("owner", second[0], "another secret")
    await platform.retract([*second, "$never-existed"], plain.post())
    assert await world.posts() == []
    assert "secret" not in str([event.source for event in await world.bot_events()])


@pytest.mark.parametrize("encrypted", [False, True])
async def test_a_post_whose_answer_was_lost_is_found_after_a_restart(tmp_path, encrypted):
    async with open_rig(tmp_path, encrypted) as rig:
        since, lost = datetime.now(UTC), rig.post("a secret", key="lost")
        rig.relay.plan("/send/", "lose answer", "lose answer")
        with pytest.raises(RetryLater):
            await rig.platform.send(lost)
        await rig.stop()
        await rig.resume()
        await rig.platform.send(rig.post("another", key="other"))
        await rig.platform.retract(await rig.platform.find_sent(lost, since), lost)
        assert await rig.world.posts() == ["another"]


@pytest.mark.parametrize(("history", "left"), [("shared", ["the rest"]), ("joined", [])])
async def test_a_redacted_post_is_not_made_anew_for_a_newcomer(plain, history, left):
    world, platform = plain.world, plain.platform
    await world.set_state("m.room.history_visibility", {"history_visibility": history})
    parts = await platform.send(plain.post("a secret, a name and the rest"))
    parts = await platform.edit(parts, plain.post("a name and the rest", redacted=True))
    assert await world.posts() == ["a name and the rest"]
    ok(await world.clients["cy"].room_leave(world.room_id))
    ok(await world.clients["ada"].room_invite(world.room_id, world.id_of("cy")))
    await platform.edit(parts, plain.post("the rest", redacted=True))
    assert await world.posts() == left


async def test_refusals(plain):
    world, platform = plain.world, plain.platform
    with pytest.raises(Refused):
        await platform.send(Post("elsewhere", "matrix:!elsewhere", view("hello")))
    plain.relay.plan("/send/", "pass", (403, {"errcode": "M_FORBIDDEN", "error": LONG[0]}))
    with pytest.raises(Refused) as error:
        await platform.send(plain.post(*LONG, key="half"))
    assert "я" not in str(error.value)
    assert await world.posts() == []

    parts = await platform.send(plain.post("cannot be redacted"))
    await set_levels(world, events={"m.room.redaction": 50})
    for _ in range(2):
        with pytest.raises(Refused, match="edit history"):
            await platform.retract(parts, plain.post())
    assert await world.posts() == ["(removed)"]
    await set_levels(world, events={"m.room.redaction": 0})
    await platform.retract(parts, plain.post())
    assert "cannot be" not in str([event.source for event in await world.bot_events()])
    await set_levels(world, events_default=50)
    with pytest.raises(Refused, match="M_FORBIDDEN"):
        await platform.send(plain.post("muted", key="muted"))
    await plain.settle()
    assert not plain.host.seen(Message, author=world.bot)


async def test_calls_before_the_connection_can_be_retried(outside):
    with pytest.raises(RetryLater):
        await outside.platform.send(outside.post("early"))
    with pytest.raises(RetryLater):
        await outside.platform.is_admin(outside.world.room, outside.world.id_of("ada"))


async def test_rights_are_asked_anew(plain):
    world, platform = plain.world, plain.platform
    ada, ben, cy = map(world.id_of, ("ada", "ben", "cy"))

    async def admins():
        return [member for member in (ada, ben, cy) if await platform.is_admin(world.room, member)]

    state = ok(await world.clients["ada"].room_get_state(world.room_id)).events
    assert Powers(state).level(ada) > 100  # a version 12 creator, absent from the list
    await set_levels(world, users={ben: 50, cy: 49})
    assert await admins() == [ada, ben]
    await set_levels(world, users={cy: 100})
    assert await admins() == [ada, cy]
    ok(await world.clients["cy"].room_leave(world.room_id))
    assert await admins() == [ada]
    readers = [await platform.can_read(world.room, user) for user in (ben, cy, "@no:localhost")]
    assert readers == [True, False, False]


async def test_check_names_each_problem_and_leaves_no_device(plain):
    async def problems(**settings):
        plain.configure(**settings)
        return [
            f"{f.text} {f.fix}" for f in await plain.platform.check(plain.host.recall) if not f.ok
        ]

    devices = await plain.devices()
    findings = await plain.platform.check(plain.host.recall)
    assert all(finding.ok for finding in findings)
    assert any(f"Invite {plain.world.bot}" in finding.text for finding in findings)
    await set_levels(plain.world, events_default=50)
    assert "may not post" in (await problems())[0]
    assert "UNBRAID_MATRIX__PASSWORD" in (await problems(password="wrong"))[0]
    assert "No Matrix server" in (await problems(homeserver=f"http://127.0.0.1:{free_port()}"))[0]
    plain.relay.plan("/joined_rooms", (500, {}))
    assert "stopped" in (await problems())[0]
    plain.state_dir = next(plain.state_dir.iterdir()) / "below a file"
    assert "keys cannot be kept" in (await problems())[0]
    assert await plain.devices() == devices
