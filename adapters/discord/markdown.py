"""Writes paragraphs in Discord's Markdown, such that no text in them acts as markup."""

import re
from collections.abc import Sequence

from adapters.discord import ids
from engine.views import Paragraph, Span, Style

INVISIBLE = "\N{ZERO WIDTH SPACE}"

# `discord.utils.escape_markdown` leaves mentions, timestamps and numbered lists active, and
# either skips whatever touches a web address or breaks the address.
_ADDRESS = re.compile(r"(https?://[\w.:/?#@!$&+,;=%~-]*[\w/=])")
_ACTIVE = re.compile(r"[\\*_~`|\[\]<]")
_BLOCK_START = re.compile(r"^(\s*(?:[0-9]+(?=\.(?:\s|$))|(?=[#>+-])))")
_PING_OR_INVITE = re.compile(r"@(?=everyone|here)|discord(?=\.gg/|(?:app)?\.com/invite)", re.I)
# Discord shows a link's label raw if it holds an emoji or an address, and keeps its backslashes.
_SAFE_LABEL = re.compile(r"(?:[^\W_]|[ :,#()·…→-])+")
# Discord would take a spoiler that follows directly for the rest of the address.
_OPEN_ADDRESS = re.compile(r"://[^\s<>]*\Z")
_MARKS = {Style.PLAIN: "", Style.BOLD: "**", Style.ITALIC: "*"}


def markdown(paragraphs: Sequence[Paragraph]) -> str:
    return "\n".join(map(_paragraph, paragraphs))


def _paragraph(paragraph: Paragraph) -> str:
    text = ""
    for span in paragraph.spans:
        piece = _span(span)
        if span.hidden and _OPEN_ADDRESS.search(text):
            text += " "
        touching = text.endswith(("*", "`")) and piece.startswith(text[-1])
        text += INVISIBLE + piece if touching else piece
    if not paragraph.quote:
        return text
    return "\n".join(f"> {line or INVISIBLE}" for line in text.split("\n"))


def _span(span: Span) -> str:
    if span.link and not span.hidden and span.text.strip() and _SAFE_LABEL.fullmatch(span.text):
        return f"[{_marked(span.text, span.style)}](<{ids.permalink(span.link)}>)"
    lines = re.split(r"\r\n|\r|\n", span.hidden or span.text)
    if span.hidden or span.style is not Style.CODE:
        lines = [_escaped(line) for line in lines]
    text = "\n".join(_hidden(line) if span.hidden else _marked(line, span.style) for line in lines)
    return f"{text} [→](<{ids.permalink(span.link)}>)" if span.link else text


def _hidden(line: str) -> str:
    # Discord ends a spoiler at the first two bars, even if one of them is escaped.
    padding = INVISIBLE if line.endswith("|") else ""
    return f"||{line}{padding}||" if line.strip() else line


def _marked(line: str, style: Style) -> str:
    words = line.strip()
    if not words:
        return line
    if style is not Style.CODE:
        # Marks next to white space are not read as marks.
        marked = f"{_MARKS[style]}{words}{_MARKS[style]}"
    elif "`" in words:
        # Nothing can be escaped inside code, so its backticks are kept from forming a pair.
        marked = f"``{INVISIBLE}{words.replace('`', '`' + INVISIBLE)}``"
    else:
        marked = f"`{words}`"
    return line.replace(words, marked, 1)


def _escaped(line: str) -> str:
    pieces = _ADDRESS.split(line)  # text and addresses by turns
    pieces[::2] = [
        _PING_OR_INVITE.sub(rf"\g<0>{INVISIBLE}", _ACTIVE.sub(r"\\\g<0>", text))
        for text in pieces[::2]
    ]
    pieces[1::2] = [f"<{address}>" for address in pieces[1::2]]
    return _BLOCK_START.sub(r"\1\\", "".join(pieces))
