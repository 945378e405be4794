"""Ties a virtual host to one database.

A worker on any other would take the events, find their rooms unknown, and drop them.
"""

import secrets

from aio_pika.exceptions import ChannelPreconditionFailed

from bot.cluster.broker import Broker
from engine.errors import UserError
from storage import values
from storage.database import Database

QUEUE = "unbraid.database"
_NAME = "database-id"


async def pair(broker: Broker, database: Database) -> None:
    """Record the pairing on first use. Raises `UserError` if the broker has another database."""
    async with database.write() as session:
        await session.take_turn(_NAME)
        if (own := await values.recall(session, _NAME)) is None:
            await values.keep(session, _NAME, own := secrets.token_hex(8))
    async with broker.connected() as connection:
        channel = await connection.channel()
        try:
            # The queue stays empty. RabbitMQ refuses to declare it again with other arguments.
            await channel.declare_queue(
                QUEUE,
                durable=True,
                arguments={"x-queue-type": "classic", "x-dead-letter-exchange": own},
            )
        except ChannelPreconditionFailed:
            raise UserError(
                f"{broker.server.name} serves another database than {database.name};"
                " correct UNBRAID_DATABASE_URL or UNBRAID_BROKER_URL, or, if that database is"
                f" gone for good, run {broker.control(f'delete_queue {QUEUE}')}"
            ) from None
