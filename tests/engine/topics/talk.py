from datetime import UTC, datetime, timedelta

from engine.links.threads import place
from engine.messages import Link, Message, Source

START = datetime(2026, 3, 2, 9, tzinfo=UTC)


def talk(*lines):
    """Each line is a text, or (text, the parent's position), or (text, parent, author)."""
    linked = []
    for n, line in enumerate(lines):
        text, parent, author = (
            (*line, f"u{n}")[:3] if isinstance(line, tuple) else (line, None, f"u{n}")
        )
        parent = None if parent is None else str(parent)
        message = Message(str(n), START + timedelta(minutes=n), author, author, text, parent)
        linked.append((message, Link.given(message.id, parent, Source.NATIVE)))
    return list(place(linked, 0.5))


def messages(*lines):
    return [each.message for each in talk(*lines)]
