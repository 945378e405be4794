"""Matrix, as the bot sees a platform."""

from collections.abc import Sequence
from contextlib import aclosing
from datetime import datetime
from pathlib import Path

from adapters.matrix import checks, permalinks, threads
from adapters.matrix.client import Client, SignedOut
from adapters.matrix.direct_posting import DirectPoster
from adapters.matrix.direct_rooms import DirectRooms
from adapters.matrix.login import connect
from adapters.matrix.posting import Poster
from adapters.matrix.power import Powers
from adapters.matrix.settings import MatrixSettings
from adapters.matrix.sync import Sync
from adapters.matrix.traits import TRAITS
from adapters.matrix.translation import matrix_id_of, text_at
from adapters.platform import Finding, Host, Recall, Refused, RetryLater, nothing_stored
from adapters.threads import LaneName, NewLane, Obstacle
from engine.errors import UserError
from engine.views import MessageRef, Post


class MatrixPlatform:
    name = "matrix"
    prefix = TRAITS.prefix

    def __init__(self, settings: MatrixSettings, state_dir: Path) -> None:
        self._settings = settings
        self._state_dir = state_dir
        self._connection: Poster | None = None
        self._direct_rooms: DirectRooms
        self._entered: set[str] = set()  # also the rooms since left, whose posts must be settled

    @property
    def connections(self) -> Sequence[str]:
        name = self._settings.user.removeprefix("@").partition(":")[0]
        return [f"matrix.{name}@{self._settings.homeserver}"]

    def serves(self, room: str) -> bool:
        if self._connection and matrix_id_of(room) in self._client.rooms:
            self._entered.add(matrix_id_of(room))
        return matrix_id_of(room) in self._entered

    async def run(self, host: Host) -> None:
        async with aclosing(await connect(self._settings, self._state_dir, host)) as client:
            self._direct_rooms = direct = DirectRooms(client)

            def on_ready() -> None:
                self._connection = Poster(client)

            try:
                await Sync(client, self._settings, host, direct, self.send).run(on_ready)
            except SignedOut as signed_out:
                if signed_out.soft:  # the token merely expired, and the next run renews it
                    raise
                raise UserError(
                    "The bot's Matrix session was signed out. "
                    "Check UNBRAID_MATRIX__PASSWORD, then restart the bot to log in again."
                ) from None
            finally:
                self._connection = None

    async def send(self, post: Post) -> Sequence[str]:
        return await self._poster_of(post).send(post)

    async def edit(self, parts: Sequence[str], post: Post) -> Sequence[str]:
        return await self._poster_of(post).edit(parts, post)

    async def find_sent(self, post: Post, since: datetime) -> Sequence[str]:
        return await self._poster_of(post).find_sent(post, since)

    async def retract(self, parts: Sequence[str], post: Post) -> None:
        await self._poster_of(post).retract(parts, post)

    async def open_lane(self, new: NewLane) -> str | Obstacle:
        return await threads.start(self._poster, new)

    async def rename_lane(self, wanted: LaneName) -> bool:
        return await threads.rename(self._poster, wanted)

    async def is_admin(self, room: str, member: str) -> bool:
        try:
            powers = Powers(await self._client.request("GET", "rooms", matrix_id_of(room), "state"))
        except Refused:
            return False
        return powers.is_member(member) and powers.level(member) >= self._settings.admin_level

    async def can_read(self, room: str, member: str) -> bool:
        try:
            content = await self._client.state_content(matrix_id_of(room), "m.room.member", member)
        except Refused:
            return False
        return text_at(content, "membership") == "join"

    async def gone(self, messages: Sequence[MessageRef]) -> set[str]:
        return set()  # Matrix announces every deletion, even one made while the bot was down

    def parse_link(self, text: str) -> MessageRef | None:
        return permalinks.parse_link(text)

    async def check(self, recall: Recall = nothing_stored) -> list[Finding]:
        return await checks.check(self._settings, self._state_dir, recall)

    def _poster_of(self, post: Post) -> Poster | DirectPoster:
        poster = self._poster
        return poster if post.private_to is None else DirectPoster(poster, self._direct_rooms)

    @property
    def _poster(self) -> Poster:
        if self._connection is None:
            raise RetryLater("not connected to Matrix yet", seconds=1)
        return self._connection

    @property
    def _client(self) -> Client:
        return self._poster.client
