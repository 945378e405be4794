"""Turns updates into events. Nothing here calls Telegram."""

from dataclasses import replace

import telegram
from cachetools import FIFOCache
from telegram import ChatMember, ChatMemberUpdated, MessageEntity, MessageReactionUpdated, Update
from telegram.ext import filters

from adapters.commands import as_command, as_direct_call
from adapters.telegram.content import media_of, text_of
from adapters.telegram.ids import channel_author, room_of, signed_author
from adapters.telegram.membership import is_present
from engine.events import (
    PIN,
    Command,
    Edited,
    Event,
    MemberBanned,
    MemberJoined,
    MemberLeft,
    Reacted,
    RoomMoved,
    RoomRemoved,
)
from engine.messages import Kind, Message

UPDATE_KINDS = (
    Update.MESSAGE,
    Update.EDITED_MESSAGE,
    Update.CALLBACK_QUERY,
    Update.MESSAGE_REACTION,
    Update.CHAT_MEMBER,
    Update.MY_CHAT_MEMBER,
)


def topic_of(message: telegram.Message) -> str:
    """Reply chains outside forums have a thread id too, and are no lanes."""
    return str(message.message_thread_id) if message.is_topic_message else ""


class Translator:
    def __init__(self, me: telegram.User) -> None:
        self._me = me
        # A mention holds only a username, and the API cannot look one up.
        self._authors: FIFOCache[tuple[int, str], str] = FIFOCache(100_000)

    def ending(self, update: Update) -> RoomMoved | RoomRemoved | None:
        """The event by which a room's id goes out of use, if the update tells of one."""
        if (change := update.my_chat_member) and not is_present(change.new_chat_member):
            return RoomRemoved(room_of(change.chat.id))
        if not (message := update.message):
            return None
        room = room_of(message.chat.id)
        if message.migrate_to_chat_id:
            return RoomMoved(room, room_of(message.migrate_to_chat_id))
        if message.migrate_from_chat_id:
            return RoomMoved(room_of(message.migrate_from_chat_id), room)
        if message.left_chat_member and message.left_chat_member.id == self._me.id:
            return RoomRemoved(room)
        return None

    def events(self, update: Update, lane: str = "") -> list[Event]:
        """`lane` is that of the update's new message, if it has one."""
        if update.chat_member:
            return self._membership(update.chat_member)
        if update.message_reaction:
            return _reactions(update.message_reaction)
        message = update.message or update.edited_message
        if message is None:
            return []
        if message.pinned_message and (pinner := message.sender_chat or message.from_user):
            pinned = str(message.pinned_message.message_id)
            return [Reacted(room_of(message.chat.id), pinned, _author(pinner), PIN)]
        if filters.StatusUpdate.ALL.check_update(update):
            return self._arrivals_and_exits(message)
        said = self._message(message, lane)
        if said is None:
            return []
        if update.edited_message:
            time = message.edit_date or message.date
            return [
                Edited(
                    said.room, said.id, time, said.author, said.text, said.mentions, said.spoilers
                )
            ]
        # Forwarding somebody's "/forget" must not run it in the forwarder's name.
        relayed = message.forward_origin or message.is_automatic_forward or message.via_bot
        typed = message.text and not relayed
        event = as_command(said, bot_name=self._me.username or "") if typed else said
        if isinstance(event, Command):
            event = replace(event, language=language_of(message.from_user))
        return [event]

    def direct_call(self, update: Update) -> Command | None:
        said = next(iter(self.events(update)), None)
        if not isinstance(said, Message | Command):
            return None
        return replace(as_direct_call(said), language=language_of(update.effective_user))

    def ephemeral(self, update: Update, number: int) -> list[Event]:
        """A reply to an ephemeral message is seen only by the bot, so it is no part of the talk."""
        lane = topic_of(update.message) if update.message else ""
        return [
            replace(
                call, id=f"ephemeral:{number}:{call.time.timestamp()}", target=None, private=True
            )
            for call in self.events(update, lane)
            if isinstance(call, Command)
        ]

    def _message(self, message: telegram.Message, lane: str) -> Message | None:
        # With a `sender_chat`, `from_user` is a placeholder that all such senders share.
        sender = message.sender_chat or message.from_user
        if sender is None or sender.id == self._me.id:
            return None
        author = self._meet(message.chat.id, sender)
        if isinstance(sender, telegram.Chat):
            author = signed_author(author, message.author_signature, sender.id == message.chat.id)
            name, kind = message.author_signature or sender.title or "", Kind.MESSAGE
        else:
            name, kind = sender.full_name, Kind.BOT if sender.is_bot else Kind.MESSAGE
        parent = _parent(message)
        if parent and (addressed := parent.sender_chat or parent.from_user):
            self._meet(message.chat.id, addressed)
        text, spoilers = text_of(message)
        return Message(
            id=str(message.id),
            time=message.date,
            author=author,
            name=name,
            text=text,
            reply_to=str(parent.id) if parent else None,
            room=room_of(message.chat.id),
            lane=lane,
            kind=kind,
            mentions=self._mentions(message),
            # Only an admin can speak as the group. Anybody can speak as a channel of their own.
            admin=sender.id == message.chat.id,
            spoilers=spoilers,
            media=media_of(message),
        )

    def _meet(self, chat: int, sender: telegram.User | telegram.Chat) -> str:
        author = _author(sender)
        if sender.username:
            self._authors[(chat, f"@{sender.username.lower()}")] = author
        return author

    def _mentions(self, message: telegram.Message) -> tuple[str, ...]:
        kinds: list[str | None] = [MessageEntity.MENTION, MessageEntity.TEXT_MENTION]
        entities = message.parse_entities(kinds) | message.parse_caption_entities(kinds)
        authors = (
            str(entity.user.id)
            if entity.user
            else self._authors.get((message.chat.id, text.lower()))
            for entity, text in entities.items()
        )
        return tuple(dict.fromkeys(author for author in authors if author))

    def _arrivals_and_exits(self, message: telegram.Message) -> list[Event]:
        """All that a bot which is no admin hears of members coming and going."""
        room = room_of(message.chat.id)
        if message.left_chat_member:
            return [MemberLeft(room, str(message.left_chat_member.id))]
        return [
            MemberJoined(room, self._meet(message.chat.id, user), message.date)
            for user in message.new_chat_members
            if not user.is_bot
        ]

    def _membership(self, change: ChatMemberUpdated) -> list[Event]:
        old, new = change.old_chat_member, change.new_chat_member
        room, member = room_of(change.chat.id), self._meet(change.chat.id, new.user)
        if new.status == ChatMember.BANNED:
            return [MemberBanned(room, member, change.date)]
        if is_present(old) == is_present(new):
            return []
        if not is_present(new):
            return [MemberLeft(room, member)]
        return [] if new.user.is_bot else [MemberJoined(room, member, change.date)]


def _author(sender: telegram.User | telegram.Chat) -> str:
    return channel_author(sender.id) if isinstance(sender, telegram.Chat) else str(sender.id)


def _parent(message: telegram.Message) -> telegram.Message | None:
    """What answers nothing arrives as a reply to its topic's creation, or to its channel's post."""
    parent = message.reply_to_message
    if parent is None or parent.forum_topic_created or parent.is_automatic_forward:
        return None
    return None if str(parent.id) == topic_of(message) else parent


def _reactions(change: MessageReactionUpdated) -> list[Event]:
    sender = change.actor_chat or change.user
    if sender is None:
        return []
    room, target = room_of(change.chat.id), str(change.message_id)
    old, new = _emoji(change.old_reaction), _emoji(change.new_reaction)
    return [
        Reacted(room, target, _author(sender), emoji, added=emoji in new)
        for emoji in (*sorted(old - new), *sorted(new - old))
    ]


def _emoji(reactions: tuple[telegram.ReactionType, ...]) -> set[str]:
    """Custom and paid reactions have no meaning that the bot could read."""
    return {each.emoji for each in reactions if isinstance(each, telegram.ReactionTypeEmoji)}


def language_of(user: telegram.User | None) -> str:
    return (user and user.language_code) or ""
