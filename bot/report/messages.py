"""The messages and their links, a list to each field, which a browser parses fastest."""

from typing import Any

from bot.report.conversation import Conversation
from engine.messages import Kind, Source
from engine.spoilers import labelled, uncover

SHOWN_CHARACTERS = 10_000
NAME_CHARACTERS = 64


def facts(conversation: Conversation) -> dict[str, Any]:
    messages, links, rows = conversation.messages, conversation.links, conversation.rows
    names = {message.author: message.name[:NAME_CHARACTERS] for message in messages}
    authors = {author: number for number, author in enumerate(names)}
    members = {message.author for message in messages if message.kind is Kind.MESSAGE}
    return {
        "threshold": conversation.threshold,
        "zone": conversation.timezone,
        "authors": [
            {"id": author, "name": name, "isBot": author not in members}
            for author, name in names.items()
        ],
        "id": [message.id for message in messages],
        "time": (conversation.seconds // 1).astype(int).tolist(),
        "author": [authors[message.author] for message in messages],
        "text": [labelled(_shown(message.text)) for message in messages],
        # By row, for the messages that have spoilers: their open and hidden words by turns.
        "parts": {
            str(row): uncover(_shown(message.text), list(map(_shown, message.spoilers)))
            for row, message in enumerate(messages)
            if message.spoilers
        },
        "media": {str(row): each.media for row, each in enumerate(messages) if each.media},
        "notice": [int(message.kind is Kind.SYSTEM) for message in messages],
        "parent": [-1 if link.parent is None else rows[link.parent] for link in links],
        # Null where a member made the link.
        "confidence": [
            link.confidence if link.source is Source.INFERRED else None for link in links
        ],
    }


def _shown(text: str) -> str:
    more = len(text) - SHOWN_CHARACTERS
    return f"{text[:SHOWN_CHARACTERS]}… ({more:,} more characters)" if more > 0 else text
