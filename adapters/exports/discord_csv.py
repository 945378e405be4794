"""What sets DiscordChatExporter's CSV apart from other tables."""

import re
from datetime import UTC, datetime

from adapters.discord import ids
from adapters.exports.chat import Reading
from adapters.media import media_of_file
from engine.messages import Kind
from engine.spoilers import mark_bars

# The table has no column for a message's type. The exporter words each notice itself, in English.
_NOTICE = re.compile(
    r"(?:Joined the server|Pinned a message|Started a thread|Left the group"
    r"|Started a call(?: that lasted [\d,]+ minutes)?|Changed the channel (?:name|icon)"
    r"|(?:Added|Removed) a recipient|Added .{1,32} to the group|Removed .{1,32} from the group)\."
    r"|Changed the channel name: .+"
)
_DISCRIMINATOR = re.compile(r"#(\d{4})$")
# Since then, only bots have a number after their name.
_UNIQUE_NAMES = datetime(2024, 4, 1, tzinfo=UTC)
_CHANNEL_IN_NAME = re.compile(r".*\[\d{17,20}\]")


def describe(reading: Reading) -> None:
    origin = reading.origin
    origin.format, origin.platform = "Discord CSV", ids.NAME
    # The exporter names a file "Server - channel [id]", and then adds any dates and part number.
    named = _CHANNEL_IN_NAME.match(reading.path.name)
    origin.title = named[0] if named else origin.title


def fields_of(cells: dict[str, str], time: datetime) -> dict[str, str]:
    """A row's cells as the fields of chat JSONL."""
    tagged = _DISCRIMINATOR.search(cells["author"])
    name = _DISCRIMINATOR.sub("", cells["author"]) or cells["author"]
    if _NOTICE.fullmatch(cells["text"]) and not cells["attachments"]:
        return {"author": name, "text": f"{name}: {cells['text']}", "kind": Kind.SYSTEM}
    fields = {"author": name, "text": mark_bars(cells["text"])}
    if cells["attachments"]:
        fields["media"] = media_of_file(cells["attachments"].partition(",")[0])
    is_bot = tagged and tagged[1] != "0000" and time >= _UNIQUE_NAMES
    return fields | {"kind": Kind.BOT} if is_bot else fields
