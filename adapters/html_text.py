"""Reads the words out of a message's HTML."""

from selectolax.lexbor import LexborNode

from engine.spoilers import mark

# As Matrix, Telegram Desktop, and DiscordChatExporter new and old, write a spoiler.
_SPOILERS = "[data-mx-spoiler], span.spoiler, .chatlog__markdown-spoiler, .spoiler-text"


def text_of(node: LexborNode | None) -> str:
    """The words as a reader sees them, with line breaks and picture emoji, and spoilers marked."""
    if node is None:
        return ""
    for inner in node.css("br, img, li"):
        inner.insert_before(_stand_in(inner))
    # Inner ones first, since replacing a node frees those inside it.
    for spoiler in reversed(node.css(f":is({_SPOILERS}):not(body)")):
        spoiler.replace_with(mark(spoiler.text()))
    return node.text().strip()


def _stand_in(node: LexborNode) -> str:
    if node.tag != "img":
        return "\n"
    name = attribute(node, "alt")
    return f":{name}:" if name.isascii() and name else name


def attribute(node: LexborNode | None, name: str) -> str:
    return "" if node is None else node.attributes.get(name) or ""
