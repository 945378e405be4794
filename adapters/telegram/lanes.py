"""A message's lane: a forum's topic, or a channel's post with its comments."""

import telegram

from adapters.platform import Host
from adapters.telegram.ids import comments_lane, room_of
from adapters.telegram.translation import topic_of


class Lanes:
    """A reply to a comment has the post's id as its thread id, and so looks like any reply chain.

    Only the posts that were seen before tell the two apart.
    """

    def __init__(self, host: Host) -> None:
        self._host = host
        self._known: dict[str, set[str]] = {}  # by room, once a message there has needed it

    async def of(self, message: telegram.Message) -> str:
        if message.is_topic_message or message.chat.is_forum:
            return topic_of(message)
        posts = (message, message.reply_to_message)
        post = next((each.id for each in posts if each and each.is_automatic_forward), None)
        thread = message.message_thread_id or post
        if thread is None:
            return ""
        room, lane = room_of(message.chat.id), comments_lane(thread)
        if room not in self._known:
            self._known[room] = set(await self._host.latest_ids(room))
        if post is not None:
            self._known[room].add(lane)
        return lane if lane in self._known[room] else ""
