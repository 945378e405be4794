"""A stand-in for what Telegram keeps: chats, members and messages, with its limits and wording."""

import struct
import time
from collections import defaultdict
from dataclasses import dataclass

from tests.adapters.telegram.markup import Markup
from tests.adapters.telegram.server import ApiError, bad

GROUP = {"id": -1001234567890, "type": "supergroup", "title": "Makers"}
BOT = {"id": 4242, "is_bot": True, "first_name": "Unbraid", "username": "unbraid_bot"}
USERS = {
    name: {"id": id_, "is_bot": False, "first_name": name.title(), "username": f"{name}_tg"}
    for name, id_ in (("ada", 101), ("ben", 102), ("cy", 7_000_000_103))
}
ADMIN_RIGHTS = (
    *("can_be_edited", "is_anonymous", "can_manage_chat", "can_delete_messages"),
    *("can_manage_video_chats", "can_restrict_members", "can_promote_members", "can_change_info"),
    *("can_invite_users", "can_post_stories", "can_edit_stories", "can_delete_stories"),
)
GIFT_KINDS = (
    *("unlimited_gifts", "limited_gifts", "unique_gifts"),
    *("premium_subscription", "gifts_from_channels"),
)


def chat_member(user, status):
    extras = {
        "creator": {"is_anonymous": False},
        "administrator": dict.fromkeys(ADMIN_RIGHTS, False),
        "kicked": {"until_date": 0},
    }
    return {"status": status, "user": user, **extras.get(status, {})}


@dataclass
class Posted:
    """A message of the bot."""

    message: dict
    markup: Markup
    keyboard: list
    picture: bool = False

    @property
    def text(self):
        return self.markup.text


class Chats:
    def __init__(self, server):
        self.privacy_mode = False
        self.visible_history = True
        self.chats = {GROUP["id"]: dict(GROUP)}
        self.statuses = {USERS["ada"]["id"]: "creator", BOT["id"]: "administrator"}
        self.messages = {}  # by (chat, id), while they exist
        self.posted = {}  # the same keys, for the bot's own
        self.unseen = set()  # the ids of messages that exist, but not for the bot
        self.closed_topics = set()
        self.has_ephemeral_messages = True  # an older server ignores the request for one
        self.ephemeral = {}  # the bot's, by (chat, receiver, id)
        self.ever_public = []  # each text that the bot has shown to a group, even for a moment
        self._counts = defaultdict(int)
        server.methods |= {
            "getMe": self._get_me,
            "getChat": self._get_chat,
            "getChatMember": self._get_chat_member,
            "getChatAdministrators": self._get_chat_administrators,
            "setMyCommands": self._accept,
            "answerCallbackQuery": self._answer_callback_query,
            "sendMessage": self._send_message,
            "sendPhoto": self._send_photo,
            "sendDocument": self._send_document,
            "editMessageText": self._edit_message_text,
            "editMessageMedia": self._edit_message_media,
            "deleteMessage": self._delete_message,
            "editEphemeralMessageText": self._edit_ephemeral_message,
            "editEphemeralMessageCaption": self._edit_ephemeral_message,
            "deleteEphemeralMessage": self._delete_ephemeral_message,
            "setMessageReaction": self._set_message_reaction,
        }

    def add(self, chat, sender, reply_to=None, **fields):
        self._counts[chat["id"]] += 1
        number = self._counts[chat["id"]]
        message = {"message_id": number, "date": int(time.time()), "chat": chat, "from": sender}
        if parent := self.messages.get((chat["id"], reply_to)):
            message["reply_to_message"] = {
                name: value for name, value in parent.items() if name != "reply_to_message"
            }
            if chat["type"] == "supergroup":  # a chain of replies has its first message's id
                message["message_thread_id"] = parent.get("message_thread_id", reply_to)
        self.chats[chat["id"]] = chat
        self.messages[chat["id"], number] = message | fields
        return self.messages[chat["id"], number]

    def delete(self, chat, number):
        del self.messages[chat, number]
        self.posted.pop((chat, number), None)

    def posts_in(self, chat):
        return [post for (where, _), post in self.posted.items() if where == chat]

    def shown_only_to(self, member):
        """The ephemeral messages that the member sees."""
        return [post for (_, receiver, _), post in self.ephemeral.items() if receiver == member]

    def member(self, user):
        return chat_member(user, self.statuses.get(user["id"], "member"))

    async def _accept(self, **_):
        return True

    async def _get_me(self):
        return BOT | {"can_join_groups": True, "can_read_all_group_messages": not self.privacy_mode}

    async def _get_chat(self, chat_id):
        full = self._chat(chat_id) | {"accent_color_id": 0, "max_reaction_count": 11}
        full["accepted_gift_types"] = dict.fromkeys(GIFT_KINDS, False)
        return full | ({"has_visible_history": True} if self.visible_history else {})

    async def _get_chat_member(self, chat_id, user_id):
        self._chat(chat_id)
        for user in (BOT, *USERS.values()):
            if user["id"] == user_id:
                return self.member(user)
        raise bad("member not found")

    async def _get_chat_administrators(self, chat_id):
        self._chat(chat_id)
        members = map(self.member, (BOT, *USERS.values()))
        return [each for each in members if each["status"] in ("creator", "administrator")]

    async def _answer_callback_query(self, callback_query_id, text="", show_alert=False):
        if len(text) > 200:
            raise bad("MESSAGE_TOO_LONG")
        return True

    async def _send_message(self, text, link_preview_options=None, **options):
        return self._post(_read(text, options, 4096), **options)

    async def _send_photo(self, photo, **options):
        width, height = struct.unpack(">II", photo[16:24])
        if width + height > 10_000 or max(width, height) > 20 * min(width, height):
            raise bad("PHOTO_INVALID_DIMENSIONS")
        return await self._send_document(photo, **options)

    async def _send_document(self, document, caption="", **options):
        return self._post(_read(caption, options, 1024), picture=True, **options)

    def _post(self, markup, chat_id, picture=False, **options):
        if not picture and not markup.text.strip():
            raise bad("message text is empty")
        chat, fields = self._chat(chat_id), {"caption" if picture else "text": markup.text}
        if topic := options.get("message_thread_id"):
            if "forum_topic_created" not in self.messages.get((chat_id, topic), {}):
                raise bad("message thread not found")
            if topic in self.closed_topics:
                raise bad("TOPIC_CLOSED")
            fields |= {"message_thread_id": topic, "is_topic_message": True}
        reply = options.get("reply_parameters", {})
        parent = reply.get("message_id")
        required = reply and not reply.get("allow_sending_without_reply")
        if required and (chat_id, parent) not in self.messages:
            raise bad("message to be replied not found")
        keyboard = _keyboard(options)
        asked = options.get("ephemeral_message_parameters")
        if asked and self.has_ephemeral_messages:
            message = self._ephemeral(chat, asked["receiver_user_id"]) | fields
            where = (chat_id, asked["receiver_user_id"], message["ephemeral_message_id"])
            self.ephemeral[where] = Posted(message, markup, keyboard, picture)
            return message
        if chat_id < 0:
            self.ever_public.append(markup.text)
        message = self.add(chat, BOT, parent, **fields)
        self.posted[chat_id, message["message_id"]] = Posted(message, markup, keyboard, picture)
        return message

    def _ephemeral(self, chat, receiver):
        if self.statuses[BOT["id"]] != "administrator":
            raise bad("not enough rights to send ephemeral messages")
        taken = {number for where, _, number in self.ephemeral if where == chat["id"]}
        free = min(set(range(1, len(taken) + 2)) - taken)  # Telegram reuses them
        message = {"message_id": 0, "date": int(time.time()), "chat": chat, "from": BOT}
        user = next(user for user in USERS.values() if user["id"] == receiver)
        return message | {"receiver_user": user, "ephemeral_message_id": free}

    async def _edit_ephemeral_message(
        self, chat_id, receiver_user_id, ephemeral_message_id, **options
    ):
        post = self.ephemeral.get((chat_id, receiver_user_id, ephemeral_message_id))
        if post is None:
            raise bad("message to edit not found")
        post.markup = _read(options["caption" if post.picture else "text"], options, 4096)
        post.keyboard = _keyboard(options)
        return True

    async def _delete_ephemeral_message(self, chat_id, receiver_user_id, ephemeral_message_id):
        if not self.ephemeral.pop((chat_id, receiver_user_id, ephemeral_message_id), None):
            raise bad("message to delete not found")
        return True

    async def _edit_message_text(self, chat_id, message_id, text, **options):
        post = self._own(chat_id, message_id)
        markup, keyboard = _read(text, options, 4096), _keyboard(options)
        if post.picture:
            raise bad("there is no text in the message to edit")
        before = (post.text, post.markup.entities, post.keyboard)
        if before == (markup.text, markup.entities, keyboard):
            raise bad("message is not modified: specified new message content and reply markup")
        post.markup, post.keyboard, post.message["text"] = markup, keyboard, markup.text
        return post.message

    async def _edit_message_media(self, chat_id, message_id, media, **options):
        post = self._own(chat_id, message_id)
        post.markup = _read(media.get("caption", ""), media, 1024)
        post.keyboard, post.picture = _keyboard(options), True
        return post.message

    async def _delete_message(self, chat_id, message_id):
        if (chat_id, message_id) not in self.messages:
            raise bad("message to delete not found")
        if time.time() - self.messages[chat_id, message_id]["date"] > 48 * 3600:
            raise bad("message can't be deleted")
        self.delete(chat_id, message_id)
        return True

    async def _set_message_reaction(self, chat_id, message_id, reaction=()):
        self._chat(chat_id)
        if (chat_id, message_id) not in self.messages or message_id in self.unseen:
            raise bad("message to react not found")
        if not reaction:
            raise bad("REACTION_EMPTY")
        return True

    def _chat(self, chat_id):
        if chat_id > 0 and chat_id not in self.chats:
            raise ApiError(403, "Forbidden: bot can't initiate conversation with a user")
        if chat_id not in self.chats:
            raise bad("chat not found")
        if chat_id < 0 and self.statuses[BOT["id"]] == "kicked":
            raise ApiError(403, "Forbidden: bot was kicked from the supergroup chat")
        return self.chats[chat_id]

    def _own(self, chat_id, message_id):
        if (chat_id, message_id) not in self.messages:
            raise bad("message to edit not found")
        if (chat_id, message_id) not in self.posted:
            raise bad("message can't be edited")
        return self.posted[chat_id, message_id]


def _read(html, options, limit):
    assert options.get("parse_mode") == "HTML"
    try:
        markup = Markup(html)
    except ValueError as error:
        raise bad(f"can't parse entities: {error}") from None
    if markup.units > limit:
        raise bad("message is too long")
    return markup


def _keyboard(options):
    rows = options.get("reply_markup", {}).get("inline_keyboard", [])
    buttons = [button for row in rows for button in row]
    if any(not 1 <= len(button["callback_data"].encode()) <= 64 for button in buttons):
        raise bad("BUTTON_DATA_INVALID")
    if any(len(row) > 8 for row in rows):
        raise bad("REPLY_MARKUP_INVALID")
    return buttons
