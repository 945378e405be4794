"""Telegram as the bot sees it: puts the adapter's pieces together."""

from collections.abc import Sequence
from datetime import datetime
from pathlib import Path

from adapters.platform import Finding, Host, Recall, RetryLater, nothing_stored
from adapters.telegram import checkup, ids, membership, polling
from adapters.telegram.buttons import Buttons
from adapters.telegram.connection import BadToken, Connection, NotFound
from adapters.telegram.discoveries import Discoveries
from adapters.telegram.ephemeral import Ephemerals
from adapters.telegram.intake import Intake
from adapters.telegram.menu import publish_menu
from adapters.telegram.messenger import Messenger
from adapters.telegram.notes import Notes
from adapters.telegram.notices import Notices
from adapters.telegram.pacing import Pace
from adapters.telegram.posting import Poster
from adapters.telegram.rendering import alert_text
from adapters.telegram.rooms import Rooms
from adapters.telegram.settings import TelegramSettings
from adapters.telegram.topics import Topics
from adapters.telegram.traits import TRAITS
from adapters.threads import LaneName, NewLane, Obstacle
from engine.errors import UserError
from engine.tasks import Tasks
from engine.views import MessageRef, Post


class TelegramPlatform:
    name = ids.NAME
    prefix = TRAITS.prefix
    connections = (ids.NAME,)

    def __init__(self, settings: TelegramSettings, state_dir: Path) -> None:
        self._settings = settings
        self._connection = connection = Connection(settings)
        self._tasks = Tasks()
        self._notes = Notes(state_dir / "telegram-notes")
        self._rooms = Rooms(connection)
        self._buttons = Buttons(connection, self._notes, self._tasks)
        self._discoveries = Discoveries(settings, connection, self._tasks)
        pace = Pace(settings.posts_per_minute)
        messenger = Messenger(connection, pace)
        ephemerals = Ephemerals(settings, connection, messenger, pace, self._notes)
        self._notices = Notices(connection, messenger)
        self._poster = Poster(
            messenger, ephemerals, self._buttons, self._rooms, self._notes, self._discoveries
        )
        self._token_worked = False
        self._topics: Topics | None = None

    async def run(self, host: Host) -> None:
        async with self._connection.held_open():
            try:
                await self._receive(host)
            except BadToken as error:
                if isinstance(error, NotFound) and self._token_worked:
                    raise RetryLater(str(error)) from None
                raise UserError(f"{checkup.TOKEN_REJECTED} {checkup.TOKEN_FIX}") from None
            finally:
                await self._tasks.cancel()

    async def _receive(self, host: Host) -> None:
        me = await self._connection.call(lambda bot: bot.get_me())
        self._token_worked = True
        self._topics = topics = self._topics or Topics(self._connection, host, me)
        intake = Intake(
            host, me, topics, self._rooms, self._buttons, self._notices, self._tasks, self.send
        )
        self._discoveries.report_to(intake)
        self._tasks.start(publish_menu(self._connection, host.commands))
        self._tasks.start(self._notes.expire_hourly())
        if self._settings.webhook_url:
            from adapters.telegram import webhook  # aiohttp takes 7 MB

            await webhook.serve(self._connection, intake, self._settings)
        else:
            await polling.poll(self._connection, intake)

    def serves(self, room: str) -> bool:
        return True

    async def send(self, post: Post) -> Sequence[str]:
        """A short private answer to a press is a pop-up, which has no parts."""
        alert = alert_text(post.view) if post.private_to else None
        if alert and post.handle and await self._buttons.answer(post.handle, alert):
            return []
        parts = await self._poster.send(post)
        self._stop_spinner(post)
        return parts

    async def edit(self, parts: Sequence[str], post: Post) -> Sequence[str]:
        self._stop_spinner(post)
        return await self._poster.edit(parts, post)

    async def find_sent(self, post: Post, since: datetime) -> Sequence[str]:
        return []  # a bot cannot read a chat's history

    async def retract(self, parts: Sequence[str], post: Post) -> None:
        await self._poster.retract(parts, post)

    async def open_lane(self, new: NewLane) -> str | Obstacle:
        return await self._running_topics().create(new)

    async def rename_lane(self, wanted: LaneName) -> bool:
        return await self._running_topics().rename(wanted)

    async def is_admin(self, room: str, member: str) -> bool:
        return await membership.is_admin(self._connection, room, member)

    async def can_read(self, room: str, member: str) -> bool:
        return await membership.is_member(self._connection, room, member)

    async def gone(self, messages: Sequence[MessageRef]) -> set[str]:
        return await self._discoveries.gone(messages)

    def parse_link(self, text: str) -> MessageRef | None:
        return ids.parse_permalink(text, self._rooms.usernames)

    async def check(self, recall: Recall = nothing_stored) -> list[Finding]:
        return await checkup.check(self._connection, self._settings)

    def _running_topics(self) -> Topics:
        if self._topics is None:
            raise RetryLater("not connected to Telegram yet", seconds=1)
        return self._topics

    def _stop_spinner(self, post: Post) -> None:
        if post.handle:
            self._tasks.start(self._buttons.answer(post.handle))
