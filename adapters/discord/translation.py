"""Turns discord.py's objects into events."""

import copy
import re
from collections.abc import Iterable, Iterator
from datetime import datetime
from typing import NamedTuple

import discord

from adapters.commands import as_command, as_direct_call
from adapters.discord import ids, proxies
from adapters.media import media_of_file
from engine.events import PIN, Command, Edited, Reacted, RoomSeen
from engine.messages import Kind, Media, Message
from engine.spoilers import Concealed, conceal, mark_bars

# Everything in a server that holds messages, or posts that do.
Channel = (
    discord.TextChannel
    | discord.VoiceChannel
    | discord.StageChannel
    | discord.ForumChannel
    | discord.Thread
)

# `is_system()` would let the empty placeholder at the top of a thread through.
_SPOKEN = {
    discord.MessageType.default,
    discord.MessageType.reply,
    discord.MessageType.chat_input_command,
    discord.MessageType.context_menu_command,
}
_CUSTOM_EMOJI = re.compile(r"<a?(:\w+:)[0-9]+>")


class Place(NamedTuple):
    room: str
    lane: str = ""


def place_of(channel: Channel) -> Place:
    if isinstance(channel, discord.Thread) and not channel.is_private():
        return Place(ids.room_id(channel.guild.id, channel.parent_id), str(channel.id))
    return Place(ids.room_id(channel.guild.id, channel.id))


def parent_of(channel: Channel) -> Channel | None:
    """The channel whose permissions apply: a thread's parent, or else the channel itself."""
    return channel.parent if isinstance(channel, discord.Thread) else channel


def room_seen(channel: Channel) -> RoomSeen | None:
    """The room that the channel belongs to; None if that has been deleted."""
    parent = parent_of(channel)
    if parent is None or isinstance(parent, discord.Thread):
        return None
    place = place_of(channel)
    name = parent.name if place.lane else channel.name
    roles = map(parent.permissions_for, channel.guild.roles)
    hidden = any(rights.view_channel and not rights.read_message_history for rights in roles)
    singled_out = any(
        rights.read_message_history is False and rights.view_channel is not False
        for rights in parent.overwrites.values()
    )
    title = f"{channel.guild.name} #{name}"
    group, language = ids.group_id(channel.guild.id), channel.guild.preferred_locale.value
    return RoomSeen(place.room, group, title, hidden or singled_out, language)


def spoken(message: discord.Message, place: Place) -> Message | Command | None:
    """What someone said or typed as a command; None for the bot's own posts and for notices."""
    if not _counts(message):
        return None
    text, spoilers = _text(message)
    said = Message(
        id=str(message.id),
        time=message.created_at,
        author=_author(message),
        name=message.author.display_name,
        text=text,
        reply_to=_parent(message),
        room=place.room,
        lane=place.lane,
        kind=_kind(message),
        mentions=_mentions(message),
        spoilers=spoilers,
        media=_media(message),
    )
    # Anyone can take a bridged name, and a forward holds somebody else's words.
    relayed = message.webhook_id or message.message_snapshots
    return said if relayed or _title(message) else as_command(said)


def _media(message: discord.Message) -> Media | None:
    if message.flags.voice:
        return Media.VOICE
    if message.attachments:
        return media_of_file(message.attachments[0].filename)
    return Media.STICKER if message.stickers else Media.POLL if message.poll else None


def direct_call(message: discord.Message) -> Command | None:
    if message.author.bot or message.type not in _SPOKEN:
        return None
    text, spoilers = conceal(mark_bars(message.content))
    room, author = ids.direct_room(message.channel.id), str(message.author.id)
    said = Message(
        str(message.id), message.created_at, author, "", text, room=room, spoilers=spoilers
    )
    return as_direct_call(as_command(said))


def pinned(message: discord.Message, place: Place) -> Reacted | None:
    """From the notice that Discord posts, in the pinner's name."""
    target = message.reference and message.reference.message_id
    if message.type is not discord.MessageType.pins_add or not target:
        return None
    return Reacted(place.room, str(target), str(message.author.id), PIN)


def edited(message: discord.Message, place: Place, time: datetime | None = None) -> Edited | None:
    """`time` is for a change that Discord does not count as an edit: a forum post's new title."""
    time = time or message.edited_at
    # Pins and link previews update a message too, but leave it without a time of editing.
    if not _counts(message) or time is None:
        return None
    text, spoilers = _text(message)
    return Edited(
        room=place.room,
        id=str(message.id),
        time=time,
        author=_author(message),
        text=text,
        mentions=_mentions(message),
        spoilers=spoilers,
    )


def _counts(message: discord.Message) -> bool:
    if message.guild is None or message.author.id == message.guild.me.id:
        return False
    return message.type in _SPOKEN


def _parent(message: discord.Message) -> str | None:
    # Pins, crossposts and forwards have a reference too.
    reference = message.reference if message.type is discord.MessageType.reply else None
    if reference and reference.message_id:
        return str(reference.message_id)
    cards = message.embeds if _is_bridged(message) else ()
    return next(filter(None, (proxies.parent_in(card.description or "") for card in cards)), None)


def _title(message: discord.Message) -> str:
    """A forum post's title is the name of its thread, whose id its first message shares."""
    thread = message.channel
    return thread.name if isinstance(thread, discord.Thread) and thread.id == message.id else ""


def _is_bridged(message: discord.Message) -> bool:
    """Feeds, followed channels and other bots' answers come through webhooks as well."""
    automatic = message.interaction_metadata or message.flags.is_crossposted
    return bool(message.webhook_id) and not automatic


def _author(message: discord.Message) -> str:
    if _is_bridged(message):
        return f"{message.webhook_id}:{message.author.name}"
    return str(message.author.id)


def _kind(message: discord.Message) -> Kind:
    if _is_bridged(message):
        personal = message.content or message.attachments or _parent(message)
        return Kind.MESSAGE if personal else Kind.BOT
    return Kind.BOT if message.author.bot else Kind.MESSAGE


def _text(message: discord.Message) -> Concealed:
    # Spoilers are marked before mentions become names, since a name can hold bars.
    marked = copy.copy(message)
    marked.content = "\n".join(map(mark_bars, _written(message)))
    lines = [text for forward in message.message_snapshots for text in _written(forward)]
    if message.poll:
        lines.append(message.poll.question)
    if message.author.bot and not message.content:
        own = (card for card in message.embeds if not proxies.parent_in(card.description or ""))
        lines += [text for card in own for text in (card.title, card.description) if text]
    lines = [_title(message), marked.clean_content, *map(mark_bars, lines)]
    return conceal(_CUSTOM_EMOJI.sub(r"\1", "\n".join(filter(None, lines))))


def _written(message: discord.Message | discord.MessageSnapshot) -> list[str]:
    return list(filter(None, (message.content, *_displayed(message.components))))


def _displayed(components: Iterable[discord.Component]) -> Iterator[str]:
    """With Components V2, a message has no content, and its text is nested in its layout."""
    for component in components:
        if isinstance(component, discord.components.TextDisplay):
            yield component.content
        elif isinstance(component, discord.components.Container | discord.SectionComponent):
            yield from _displayed(component.children)


def _mentions(message: discord.Message) -> tuple[str, ...]:
    # `message.mentions` would add the author of the message replied to.
    return tuple(dict.fromkeys(map(str, message.raw_mentions)))
