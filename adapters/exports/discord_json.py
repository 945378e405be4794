"""DiscordChatExporter's JSON export of a channel or a thread."""

from collections.abc import Iterator
from contextlib import suppress
from datetime import UTC, datetime
from typing import Any

from adapters.discord import ids, proxies
from adapters.exports.chat import Numbered, Reading
from adapters.exports.discord import oldest_first, speaker, time_of
from adapters.exports.json_stream import JsonExport, objects, part, string
from adapters.media import media_of_file
from engine.messages import Kind, Media, Message
from engine.spoilers import conceal, mark_bars

# The exporter writes a type's name if it knows one, and otherwise Discord's number for it.
_REPLY = {"Reply", "19"}
_SPOKEN = {"Default", "0", "20", "23", *_REPLY}
_NOTICES = {
    *("RecipientAdd", "RecipientRemove", "Call", "ChannelNameChange", "ChannelIconChange"),
    *("ChannelPinnedMessage", "GuildMemberJoin", "ThreadCreated", "PollResult"),
    *map(str, range(1, 19)),
}
_PUBLIC_THREADS = ("GuildPublicThread", "GuildNewsThread")


def recognises(export: JsonExport) -> bool:
    return "guild.id" in export.header or ("timestamp" in export.first and "author" in export.first)


def read(reading: Reading, export: JsonExport) -> Iterator[Numbered]:
    reading.is_export("Discord JSON", ids.NAME)
    guild, channel, parent, guild_name, name = (
        string(export.header.get(path))
        for path in ("guild.id", "channel.id", "channel.categoryId", "guild.name", "channel.name")
    )
    # For a thread, the "category" is the channel that holds it.
    lane = channel if export.header.get("channel.type") in _PUBLIC_THREADS else ""
    with suppress(ValueError):
        reading.origin.room = ids.room_id(int(guild), int(parent if lane else channel))
    if name:
        reading.origin.title = f"{guild_name} #{name}".strip()
    return oldest_first(_messages(reading, export, lane, name))


def _messages(reading: Reading, export: JsonExport, lane: str, name: str) -> Iterator[Numbered]:
    for number, entry in export.entries():
        message_id = string(entry.get("id"))
        if message_id and (time := _time(entry)):
            # A forum post's title is the name of its thread, whose id its first message shares.
            title = name if message_id == lane else ""
            yield number, _message(entry, message_id, time, lane, title)
        else:
            reading.skipped["unreadable message"] += 1


def _time(entry: dict[str, Any]) -> datetime | None:
    with suppress(ValueError, OverflowError):
        time = datetime.fromisoformat(string(entry.get("timestamp")))
        if time.tzinfo:
            return time.astimezone(UTC)
    return time_of(string(entry.get("id")))


def _message(
    entry: dict[str, Any], message_id: str, time: datetime, lane: str, title: str
) -> Message:
    user, what = part(entry.get("author")), string(entry.get("type")) or "Default"
    username, is_bot = string(user.get("name")), user.get("isBot") is True
    name = string(user.get("nickname")) or username
    content = _written(entry)
    # A real bot keeps a discriminator of its own.
    is_webhook = is_bot and user.get("discriminator") == "0000" and "interaction" not in entry
    author, kind = speaker(string(user.get("id")), username, is_bot, is_webhook)
    lines = [
        _with_inert_names(entry, content),
        _written(part(entry.get("forwardedMessage"))),
    ]
    lines.append(string(part(entry.get("poll")).get("question")))
    cards = objects(entry.get("embeds")) if is_bot else []
    links = [proxies.parent_in(string(card.get("description"))) for card in cards]
    parent = next(filter(None, links), "") if is_webhook else ""
    if is_bot and not entry.get("content"):
        own = (card for card, link in zip(cards, links, strict=True) if not link)
        lines += [string(card.get(key)) for card in own for key in ("title", "description")]
        kind = kind if entry.get("attachments") or parent else Kind.BOT
    # A thread that was started on a message is named after its first words.
    title = "" if content.startswith(title) else title
    text, spoilers = conceal("\n".join(filter(None, [title, *map(mark_bars, lines)])))
    # The placeholder at the top of a thread is of another type, and has no words.
    if what in _NOTICES or (what not in _SPOKEN and not text and not entry.get("attachments")):
        kind, text = Kind.SYSTEM, f"{name}: {text or 'a notice from Discord'}"
    # Pins, crossposts and forwards have a reference too.
    if what in _REPLY:
        parent = string(part(entry.get("reference")).get("messageId")) or parent
    return Message(
        id=message_id,
        time=time,
        author=author,
        name=name,
        text=text,
        reply_to=parent or None,
        lane=lane,
        kind=kind,
        mentions=tuple(_mentions(entry, content)),
        spoilers=spoilers,
        media=_media(entry),
    )


def _media(entry: dict[str, Any]) -> Media | None:
    for attachment in objects(entry.get("attachments")):
        return media_of_file(string(attachment.get("fileName")))
    return Media.STICKER if entry.get("stickers") else Media.POLL if entry.get("poll") else None


def _written(node: dict[str, Any]) -> str:
    """With Components V2, a message has no content, and its text is nested in its layout."""
    content = string(node.get("content"))
    if not node.get("components"):
        return content
    return "\n".join(filter(None, [content, *map(_written, objects(node["components"]))]))


def _with_inert_names(entry: dict[str, Any], content: str) -> str:
    """The exporter writes mentions out, and bars in a name would pair with a spoiler's."""
    for user in objects(entry.get("mentions")):
        if "||" in (name := f"@{string(user.get('nickname'))}"):
            content = content.replace(name, name.replace("|", "|\N{ZERO WIDTH SPACE}"))
    return content


def _mentions(entry: dict[str, Any], content: str) -> Iterator[str]:
    """The list also holds the author replied to, whom the text need not name."""
    for user in objects(entry.get("mentions")):
        spellings = (string(user.get(key)) for key in ("nickname", "name", "id"))
        if any(spelling and f"@{spelling}" in content for spelling in spellings):
            yield string(user.get("id"))
