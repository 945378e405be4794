"""Links a file's messages as a live room would, where the linker never sees a command."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator

from adapters.commands import as_command
from engine.messages import Link, Message

Linked = Iterator[tuple[Message, Link]]


def is_talk(message: Message) -> bool:
    return as_command(message) is message


def link_talk(messages: Iterable[Message], link: Callable[[Iterable[Message]], Linked]) -> Linked:
    """Every message with its link, in order. A command keeps a native reply, and gets no guess."""
    read: deque[Message] = deque()

    def talk() -> Iterator[Message]:
        for message in messages:
            read.append(message)
            if is_talk(message):
                yield message

    for message, found in link(talk()):
        while (command := read.popleft()) is not message:
            yield command, Link.unguessed(command)
        yield message, found
    for command in read:
        yield command, Link.unguessed(command)
