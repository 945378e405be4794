"""The stand-in group's topics, and the rights that concern them."""

from tests.adapters.telegram.chats import BOT
from tests.adapters.telegram.server import bad


class Forum:
    def __init__(self, server, chats):
        self.is_on = self.bot_may_manage = self.members_may_create = False
        self.announces = True  # the bot gets the service message of a topic that it made
        self.names = {}  # of the bot's topics
        self._server, self._chats, self._plain = server, chats, dict(server.methods)
        server.methods |= {
            "getChat": self._get_chat,
            "getChatMember": self._get_chat_member,
            "createForumTopic": self._create,
            "editForumTopic": self._edit,
        }

    async def _get_chat(self, chat_id):
        forum = {"is_forum": True, "permissions": {"can_manage_topics": self.members_may_create}}
        return await self._plain["getChat"](chat_id) | (forum if self.is_on else {})

    async def _get_chat_member(self, chat_id, user_id):
        member = await self._plain["getChatMember"](chat_id, user_id)
        may = user_id == BOT["id"] and self.bot_may_manage
        return member | ({"can_manage_topics": True} if may else {})

    async def _create(self, chat_id, name):
        if not self.is_on:
            raise bad("the chat is not a forum")
        if not self.bot_may_manage:
            raise bad("not enough rights to create a topic")
        topic = {"name": name, "icon_color": 7322096}
        first = self._chats.add(self._chats.chats[chat_id], BOT, forum_topic_created=topic)
        first |= {"message_thread_id": first["message_id"], "is_topic_message": True}
        self.names[first["message_id"]] = name
        if self.announces:
            self._server.push("message", dict(first))
        return topic | {"message_thread_id": first["message_id"]}

    async def _edit(self, chat_id, message_thread_id, name):
        if message_thread_id not in self.names:
            raise bad("TOPIC_ID_INVALID")
        if self.names[message_thread_id] == name:
            raise bad("TOPIC_NOT_MODIFIED")
        self.names[message_thread_id] = name
        return True
