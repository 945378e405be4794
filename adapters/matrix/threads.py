"""Starts a thread on a post of the bot's, which clients show as the thread's name.

A redacted message can never be edited again. So the post itself holds nobody's words: the name is
an edit of it, which can be replaced and redacted while the post stays.
"""

from adapters.matrix.posting import Poster
from adapters.platform import Refused
from adapters.threads import LaneName, NewLane, Obstacle
from engine.views import Paragraph, Post, PostKind, Span, Style, View


async def start(poster: Poster, new: NewLane) -> str | Obstacle:
    """Whoever may send a command may also start a thread, so no member's right is checked."""
    post = _heading(new.room, f"root {new.key}", new.neutral_name)
    try:
        root, *_ = await poster.find_sent(post, new.since) or await poster.send(post)
    except Refused:
        return Obstacle.REFUSED
    await rename(poster, LaneName(new.room, root, new.name, new.since))
    return root


async def rename(poster: Poster, wanted: LaneName) -> bool:
    post = _heading(wanted.room, f"name {wanted.lane}", wanted.name)
    await poster.overwrite(wanted.lane, post, wanted.since)
    return True  # the thread outlives its root


def _heading(room: str, key: str, name: str) -> Post:
    return Post(key, room, View((Paragraph((Span(name, Style.BOLD),)),)), kind=PostKind.NOTICE)
