"""Tells a typed command from talk."""

import re
from dataclasses import replace

from engine.events import Command
from engine.messages import Kind, Message

# Starts the action of a button that stands for a call in a direct chat, where it is as if typed.
DIRECT_ACTION = "/"
# A path such as /etc/fstab is talk, so the name must end at white space.
_CALL = re.compile(r"(?P<name>[A-Za-z]\w{0,31})(?:@(?P<bot>\w+))?(?:\s+(?P<argument>.*))?", re.S)


def as_command(message: Message, prefixes: str = "/", bot_name: str = "") -> Message | Command:
    """The command that a member's message spells, or else the message itself.

    A call addressed to another bot than `bot_name` keeps its `@name`, and so stays unknown.
    """
    if message.kind is not Kind.MESSAGE or not message.text.startswith(tuple(prefixes)):
        return message
    call = _CALL.fullmatch(message.text[1:])
    if call is None:
        return message
    command = Command(
        room=message.room,
        id=message.id,
        time=message.time,
        author=message.author,
        name=call["name"].lower(),
        argument=(call["argument"] or "").strip(),
        target=message.reply_to,
        lane=message.lane,
        mentions=message.mentions,
        admin=message.admin,
        spoilers=message.spoilers,
    )
    if bot_name and call["bot"] and call["bot"].lower() != bot_name.lower():
        return replace(command, name=f"{command.name}@{call['bot']}")
    return command


def as_direct_call(said: Message | Command) -> Command:
    """What was said in a direct chat. Talk becomes a call without a name, and loses its text."""
    if isinstance(said, Message):
        said = Command(said.room, said.id, said.time, said.author, name="")
    return replace(said, target=None, lane="", admin=False, private=True, direct=True)
