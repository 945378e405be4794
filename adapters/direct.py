"""What every adapter does with a call from a direct chat."""

from collections.abc import Awaitable, Callable

from adapters.platform import Host
from engine.events import Command
from engine.views import Post

Send = Callable[[Post], Awaitable[object]]


async def converse(host: Host, call: Command, send: Send) -> None:
    """Run it as a task of its own. If it fails, the caller repeats the call."""
    if post := await host.take_direct(call):
        await send(post)
