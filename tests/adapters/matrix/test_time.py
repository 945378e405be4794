from datetime import timedelta

from adapters.clock import clock, machine_time
from adapters.matrix.client import Client
from engine.events import RoomSeen


async def test_a_homeserver_without_a_date_header_still_tells_the_time(outside, monkeypatch):
    monkeypatch.setattr(clock, "machine", lambda: machine_time() + timedelta(days=100))
    outside.relay.sends_dates = False
    outside.start()
    await outside.world.add_bot()
    await outside.host.expect(RoomSeen)
    assert abs(clock() - machine_time()) < timedelta(minutes=1)


async def test_a_members_event_never_tells_the_time():
    client = Client("http://127.0.0.1", "@bot:localhost")
    client.user_id = "@bot:localhost"
    event = {"sender": "@eve:elsewhere", "origin_server_ts": 10**12, "unsigned": {"age": 5}}
    client.read_time({"rooms": {"join": {"!room": {"timeline": {"events": [event]}}}}})
    assert not clock.errors()
