"""Fetches updates by long polling."""

import asyncio
import logging
from time import monotonic
from typing import Any

from adapters.platform import RetryLater
from adapters.telegram.connection import Connection, NotFound
from adapters.telegram.intake import Intake
from adapters.telegram.translation import UPDATE_KINDS

log = logging.getLogger(__name__)

POLL_SECONDS = 25
RETRY_SECONDS = 1.0
FULL_BATCH = 100  # more may be waiting
# After a quiet week Telegram numbers updates afresh, and an old offset could confirm them unread.
OFFSET_LIFETIME = 24 * 3600


async def poll(connection: Connection, intake: Intake) -> None:
    """A higher offset acknowledges updates, so it is sent only after they are committed."""
    try:
        await connection.call(lambda bot: bot.delete_webhook(drop_pending_updates=False))
    except NotFound:
        log.warning("This Bot API server has no deleteWebhook")
    offset = None
    last_update = monotonic()
    while True:
        try:
            updates = await _fetch(connection, offset, POLL_SECONDS if intake.live else 0)
        except (RetryLater, NotFound) as failure:
            log.warning("Polling Telegram failed, and will be tried again: %s", failure)
            intake.live = False
            intake.outages.interrupted()
            await asyncio.sleep(getattr(failure, "seconds", None) or RETRY_SECONDS)
            continue
        await intake.outages.listening()
        if updates:
            await intake.take(updates)
            offset, last_update = updates[-1]["update_id"] + 1, monotonic()
        intake.live = len(updates) < FULL_BATCH
        if updates:
            continue
        if monotonic() - last_update > OFFSET_LIFETIME:
            offset = None
        await asyncio.sleep(0.01)  # a server that does not hold the request must not make us spin


async def _fetch(connection: Connection, offset: int | None, seconds: int) -> list[dict[str, Any]]:
    """Fetch raw updates, as the library would drop a whole batch for one that it cannot parse."""
    query = {"offset": offset, "timeout": seconds, "allowed_updates": UPDATE_KINDS}
    updates: list[dict[str, Any]] = await connection.call(
        lambda bot: bot.do_api_request("get_updates", query, read_timeout=POLL_SECONDS + 10)
    )
    return updates
