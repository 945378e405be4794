"""Creates forum topics, at most one for each request, and renames them.

Telegram has no idempotency key, and no list of topics. So each attempt is recorded before it is
made, and is never repeated unless it is known to have failed. If the answer is lost, the topic's id
comes with the service message that announces it, to which the topic's messages also reply.
"""

import asyncio
from weakref import WeakValueDictionary

import orjson
from telegram import ChatMember, ChatMemberAdministrator, ChatMemberRestricted, Message, User

from adapters.platform import Host, Refused, RetryLater
from adapters.telegram.connection import Connection, Rejected, Unreachable
from adapters.telegram.ids import NAME, chat_of, is_number, room_of
from adapters.threads import LaneName, NewLane, Obstacle

_REMEMBERED = 50  # attempts in a room
_DELETED = ("topic_id_invalid", "topic_deleted", "message thread not found")

Attempts = dict[str, str]  # by key, oldest first: the topic, or "" while it is unknown


class Topics:
    def __init__(self, connection: Connection, host: Host, me: User) -> None:
        self._connection, self._host, self._me = connection, host, me
        self._turns: WeakValueDictionary[str, asyncio.Lock] = WeakValueDictionary()

    async def create(self, new: NewLane) -> str | Obstacle:
        async with self._turns.setdefault(new.room, asyncio.Lock()):
            earlier = await self._attempts(new.room)
            if new.key in earlier:
                return earlier[new.key] or Obstacle.UNCONFIRMED
            try:
                return await self._obstacle(new) or await self._attempt(new, earlier)
            except Refused:
                return Obstacle.REFUSED

    async def see(self, message: Message) -> None:
        """Give it each message of a group."""
        first = message if message.forum_topic_created else message.reply_to_message
        if not (first and first.forum_topic_created and first.from_user == self._me):
            return
        room = room_of(message.chat.id)
        async with self._turns.setdefault(room, asyncio.Lock()):
            attempts = await self._attempts(room)
            unknown = [key for key, topic in attempts.items() if not topic]
            if unknown and str(first.id) not in attempts.values():
                await self._keep(room, attempts | {unknown[-1]: str(first.id)})

    async def rename(self, wanted: LaneName) -> bool:
        chat, topic = chat_of(wanted.room), int(wanted.lane)
        try:
            await self._connection.call(lambda bot: bot.edit_forum_topic(chat, topic, wanted.name))
        except Rejected as refusal:
            if refusal.says(*_DELETED):
                return False
            if not refusal.says("topic_not_modified"):
                raise
        return True

    async def _attempt(self, new: NewLane, earlier: Attempts) -> str:
        await self._keep(new.room, earlier | {new.key: ""})
        try:
            topic = await self._connection.call(
                lambda bot: bot.create_forum_topic(chat_of(new.room), new.name), repeatable=False
            )
        except (Refused, RetryLater) as error:
            # A server that fails may have made the topic first. A rate limit names its wait.
            if isinstance(error, Refused | Unreachable) or error.seconds:
                await self._keep(new.room, earlier)
            raise
        await self._keep(new.room, earlier | {new.key: str(topic.message_thread_id)})
        return str(topic.message_thread_id)

    async def _obstacle(self, new: NewLane) -> Obstacle | None:
        call, chat = self._connection.call, chat_of(new.room)
        group = await call(lambda bot: bot.get_chat(chat))
        if not group.is_forum:
            return Obstacle.NOT_A_FORUM
        own = await self._member(chat, self._me.id)
        if not (isinstance(own, ChatMemberAdministrator) and own.can_manage_topics):
            return Obstacle.BOT_LACKS_MANAGE_TOPICS
        if new.member is None:
            return None
        if is_number(new.member) and group.permissions and group.permissions.can_manage_topics:
            member = await self._member(chat, int(new.member))
            if member.status == ChatMember.MEMBER:
                return None
            if isinstance(member, ChatMemberRestricted) and member.can_manage_topics:
                return None
        return Obstacle.MEMBER_LACKS_CREATE_TOPICS

    async def _member(self, chat: int, user: int) -> ChatMember:
        return await self._connection.call(lambda bot: bot.get_chat_member(chat, user))

    async def _attempts(self, room: str) -> Attempts:
        return dict(orjson.loads(await self._host.recall(f"{NAME}:topics:{room}") or "[]"))

    async def _keep(self, room: str, attempts: Attempts) -> None:
        latest = list(attempts.items())[-_REMEMBERED:]
        await self._host.keep(f"{NAME}:topics:{room}", orjson.dumps(latest).decode())
