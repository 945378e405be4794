import asyncio

import numpy as np
import pytest

from engine.text.backlog import SLICE, Backlog, Urgency


def noting(seen):
    def encode(texts):
        seen.extend(texts)
        return np.array([[float(text)] for text in texts], np.float32)

    return encode


async def test_urgent_work_overtakes_a_job_that_is_under_way():
    seen = []
    backlog, many = Backlog(noting(seen)), [str(n) for n in range(3 * SLICE)]
    slow = asyncio.create_task(backlog.encode(many, Urgency.REST))
    await asyncio.sleep(0)
    await asyncio.sleep(0)
    await asyncio.gather(
        backlog.encode(["-2"], Urgency.QUESTION), backlog.encode(["-1"], Urgency.COMMAND)
    )
    assert (await slow)[:, 0].tolist() == list(range(3 * SLICE))
    assert seen == [*many[:SLICE], "-1", "-2", *many[SLICE:]]


async def test_vectors_are_returned_in_the_order_of_their_texts():
    vectors = await Backlog(noting([])).encode(["333", "1", "4444", "22"], Urgency.REST)
    assert vectors[:, 0].tolist() == [333, 1, 4444, 22]


async def test_overflow_is_refused_but_never_crowds_out_a_command():
    backlog = Backlog(noting([]), limit=3)
    urgencies = (Urgency.REST, Urgency.REST, Urgency.COMMAND)
    results = await asyncio.gather(*(backlog.encode(["1", "2"], each) for each in urgencies))
    assert [result is None for result in results] == [False, True, False]


async def test_a_failure_or_a_cancelled_caller_spoils_no_other_job():
    seen = []
    backlog = Backlog(noting(seen))
    bad, left, good = (asyncio.create_task(backlog.encode([t], Urgency.REST)) for t in "x12")
    await asyncio.sleep(0)
    left.cancel()
    assert (await good).tolist() == [[2]]
    with pytest.raises(ValueError, match="'x'"):
        await bad
    assert "1" not in seen
