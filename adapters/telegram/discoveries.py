"""Reports facts that Telegram reveals only in its answers to calls, such as a deleted message."""

from collections.abc import Sequence

from adapters.telegram.connection import Connection
from adapters.telegram.deletions import DeletionCheck
from adapters.telegram.ids import is_number
from adapters.telegram.intake import Intake
from adapters.telegram.membership import is_member
from adapters.telegram.settings import TelegramSettings
from engine.events import Event, RoomRemoved
from engine.tasks import Tasks
from engine.views import MessageRef


class Discoveries:
    """Nothing here waits for the host, which may itself be waiting for the send that found it.

    Until the first run has connected there is nobody to tell, and discoveries are let go: the
    next call that meets the same fact makes them again.
    """

    def __init__(self, settings: TelegramSettings, connection: Connection, tasks: Tasks) -> None:
        self._settings = settings
        self._connection = connection
        self._tasks = tasks
        self._intake: Intake | None = None
        self._deletions: DeletionCheck | None = None

    def report_to(self, intake: Intake) -> None:
        self._intake = intake
        if self._settings.check_deleted:
            self._deletions = DeletionCheck(
                self._connection,
                intake.seen_messages,
                self._tasks,
                self.report,
                self._settings.check_memory,
            )

    def report(self, event: Event) -> None:
        if self._intake:
            self._tasks.start(self._intake.submit([event]))

    async def gone(self, messages: Sequence[MessageRef]) -> set[str]:
        if self._deletions is None:
            return set()
        return await self._deletions.gone(messages, self._settings.check_wait)

    def doubt_message(self, message: MessageRef) -> None:
        if self._deletions and is_number(message.id):
            self._deletions.start(message.room, [int(message.id)])

    def doubt_membership(self, room: str) -> None:
        if self._intake:
            self._tasks.start(self._confirm_removal(room, str(self._intake.me.id)))

    async def _confirm_removal(self, room: str, me: str) -> None:
        """Removal erases the room, and the bot may have been added again since the refusal."""
        if not await is_member(self._connection, room, me):
            self.report(RoomRemoved(room))
