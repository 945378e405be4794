"""The platform of every room in a file: posts go to a callback, and nobody can be asked."""

from collections.abc import Callable, Sequence
from datetime import datetime

from adapters.platform import Finding, Host, Recall, nothing_stored
from adapters.threads import LaneName, NewLane, Obstacle
from engine.views import MessageRef, Post

# Starts the id of a post, which unlike a message is on no line of the file.
POST = "unbraid post "


class FilePlatform:
    name = "file"
    prefix = "/"

    def __init__(self, on_post: Callable[[Post], None]) -> None:
        self._on_post = on_post

    def __contains__(self, room_id: str) -> bool:
        return True

    def __getitem__(self, room_id: str) -> "FilePlatform":
        return self

    async def run(self, host: Host) -> None:
        """The replay submits the events itself."""

    async def send(self, post: Post) -> Sequence[str]:
        self._on_post(post)
        return [POST + post.key]

    async def edit(self, parts: Sequence[str], post: Post) -> Sequence[str]:
        return parts if post.redacted else await self.send(post)

    async def find_sent(self, post: Post, since: datetime) -> Sequence[str]:
        return []

    async def retract(self, parts: Sequence[str], post: Post) -> None:
        """What is printed stays printed."""

    async def open_lane(self, new: NewLane) -> str | Obstacle:
        return new.root

    async def rename_lane(self, wanted: LaneName) -> bool:
        return True

    async def is_admin(self, room: str, member: str) -> bool:
        return False  # an admin's line says so itself

    async def can_read(self, room: str, member: str) -> bool:
        return True  # nobody leaves a file's room

    async def gone(self, messages: Sequence[MessageRef]) -> set[str]:
        return set()

    def parse_link(self, text: str) -> MessageRef | None:
        return None

    async def check(self, recall: Recall = nothing_stored) -> list[Finding]:
        return []
