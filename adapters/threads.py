"""What the bot asks of a platform to give a thread a lane of its own: a native thread or topic."""

from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum


@dataclass(frozen=True, slots=True)
class NewLane:
    room: str
    key: str  # the same on every attempt, so that a repeat returns the lane that was made
    root: str  # the message to start it on, where lanes have roots
    name: str  # plain text of at most 100 characters, which may be a member's
    neutral_name: str  # without anybody's words, for places that can never be changed
    member: str | None  # who must be allowed to make one; None for an admin
    since: datetime  # no attempt was made before this


@dataclass(frozen=True, slots=True)
class LaneName:
    room: str
    lane: str
    name: str
    since: datetime  # the lane is no older than this


class Obstacle(StrEnum):
    """Why no lane was made."""

    NOT_A_FORUM = "not a forum"
    NOT_A_TEXT_CHANNEL = "not a text channel"
    BOT_LACKS_MANAGE_TOPICS = "the bot lacks Manage Topics"
    BOT_LACKS_CREATE_THREADS = "the bot lacks Create Public Threads"
    BOT_LACKS_SEND_IN_THREADS = "the bot lacks Send Messages in Threads"
    MEMBER_LACKS_CREATE_TOPICS = "the member lacks Create Topics"
    MEMBER_LACKS_CREATE_THREADS = "the member lacks Create Public Threads"
    TOO_MANY_THREADS = "too many active threads"
    ROOT_IS_GONE = "the first message is gone"
    REFUSED = "refused"
    UNCONFIRMED = "unconfirmed"  # one may have been made, and a repeat could make a second
