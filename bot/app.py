"""The wiring: the core and its features, as a live bot, a replay, a worker and tests run them."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path
from typing import Any

from bot.core.core import Core
from bot.core.courier import Courier
from bot.core.feature import commands_of
from bot.core.models import Models
from bot.core.node import Node
from bot.core.platforms import Platforms
from bot.core.schedule import Clock
from bot.core.service import CORE, Service
from bot.features.admin.feature import ADMIN
from bot.features.answers.feature import ANSWERS
from bot.features.digests.feature import DIGESTS
from bot.features.participation.feature import PARTICIPATION
from bot.features.privacy.feature import PRIVACY
from bot.features.search.feature import SEARCH
from bot.features.subscriptions.feature import SUBSCRIPTIONS
from bot.features.threads.feature import THREADS
from bot.settings.policy import Policy
from engine.links.model import LinkModel
from storage.database import Database

FEATURES = (CORE, THREADS, DIGESTS, ANSWERS, SEARCH, SUBSCRIPTIONS, PARTICIPATION, PRIVACY, ADMIN)
COMMANDS = commands_of(FEATURES)


@asynccontextmanager
async def open_service(
    database: Database,
    key_file: Path,
    model: LinkModel,
    platforms: Platforms[Any],
    policy: Policy,
    clock: Clock,
    node: Node | None = None,
) -> AsyncIterator[Service]:
    """Without a `node` this is the only process, and it delivers the posts itself."""
    if node is None:
        courier = Courier(database, platforms, clock)
        await courier.resume()
        node = Node(courier)
    core = Core(FEATURES, database, key_file, Models(model), platforms, policy, clock, node)
    service = Service(core)
    try:
        await service.start()
        yield service
    finally:
        await service.stop()
    await core.eraser.flush()  # the posts since the last poll
