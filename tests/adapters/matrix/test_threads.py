"""Starting and renaming threads."""

from datetime import UTC, datetime

import pytest

from adapters.threads import LaneName, NewLane
from tests.adapters.matrix.rig import open_rig


@pytest.mark.parametrize("encrypted", [False, True])
async def test_one_root_whose_old_names_leave_the_server(tmp_path, encrypted):
    async with open_rig(tmp_path, encrypted) as rig:
        world, now = rig.world, datetime.now(UTC)
        new = NewLane(world.room, "key", "$first", "Nozzles", "Thread 1", None, now)
        lane = await rig.platform.open_lane(new)
        assert await rig.platform.open_lane(new) == lane
        assert await world.posts() == ["Nozzles"]

        async def stored():
            return str([event.source["content"] for event in await world.bot_events()])

        await rig.platform.rename_lane(LaneName(world.room, lane, "Zebras", now))
        assert await world.posts() == ["Zebras"]
        assert "Nozzles" not in await stored()
        await world.delete("ada", lane)
        await rig.platform.rename_lane(LaneName(world.room, lane, "Thread 1", now))
        assert "Zebras" not in await stored()
