"""Finds a message's spoilers. Only its HTML marks them; its plain body may spell them out."""

from selectolax.lexbor import LexborHTMLParser

from adapters.html_text import text_of

_BLOCKS = "p, div, pre, blockquote, tr, h1, h2, h3, h4, h5, h6"


def marked_text(html: str) -> str | None:
    """The words without the quotation of a parent; None if no spoiler is among them or in it."""
    if "data-mx-spoiler" not in html.lower():
        return None
    page = LexborHTMLParser(html)
    if not page.css_first("[data-mx-spoiler]"):
        return None
    page.strip_tags(["mx-reply"], recursive=True)
    for block in page.css(_BLOCKS):
        block.insert_after("\n")
    return text_of(page.body)
