"""What `unbraid doctor` reports of the broker."""

from collections.abc import AsyncIterator
from contextlib import suppress

from aio_pika.abc import AbstractQueue
from cryptography.exceptions import InvalidTag

from adapters.platform import Finding
from bot.cluster.broker import DEAD_LETTERS, Broker, count_workers, dead_letters, partition_queues
from bot.cluster.payloads import unpack
from bot.core.views.text import counted

_SHOWN = 10


async def check(broker: Broker) -> list[Finding]:
    """Raises `UserError` if the broker cannot be used."""
    await broker.check()
    async with broker.connected() as connection:
        channel = await connection.channel()
        queues = await partition_queues(channel)
        waiting = sum(queue.declaration_result.message_count or 0 for queue in queues)
        workers = await count_workers(channel)
        state = f"{counted(workers, 'worker')} and a backlog of {waiting:,}"
        fix = "start `unbraid run --role worker`" if waiting and not workers else ""
        findings = [Finding(not fix, f"{broker.server.name} has {state}", fix)]
        queue = await dead_letters(channel)
        if count := queue.declaration_result.message_count:
            oldest = "; ".join([line async for line in _oldest(broker, queue)])
            text = f"{counted(count, 'event')} kept failing: {oldest}"
            fix = f"report the workers' logs, then {broker.control(f'purge_queue {DEAD_LETTERS}')}"
            findings.append(Finding(False, text, fix))
    return findings


async def _oldest(broker: Broker, queue: AbstractQueue) -> AsyncIterator[str]:
    """Describe the oldest dead letters. They are not acknowledged, so they stay in the queue."""
    for _ in range(_SHOWN):
        message = await queue.get(fail=False)
        with suppress(InvalidTag):
            for letter in unpack(broker.cipher, message.body) if message else ():
                event = f"{letter.kind} {letter.id} of {letter.room}"
                yield f"{event} at {letter.time:%Y-%m-%d %H:%M} UTC ({letter.error})"
