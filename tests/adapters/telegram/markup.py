"""Reads HTML as Telegram does, including the names and commands that it finds by itself."""

import re
from html.parser import HTMLParser

MAX_ENTITIES = 100


class Markup(HTMLParser):
    """`entities` holds (tag, start, end, address). Raises ValueError where Telegram refuses."""

    def __init__(self, html):
        super().__init__()
        self.text = ""
        self.entities = []
        self._open = []
        self.feed(html)
        self.close()
        if self._open:
            raise ValueError("unclosed tag")
        self.entities = sorted(self.entities, key=lambda entity: entity[1])[:MAX_ENTITIES]

    def handle_starttag(self, tag, attrs):
        if tag not in ("a", "b", "i", "code", "blockquote", "tg-spoiler"):
            raise ValueError(f"unsupported start tag {tag}")
        self._open.append((tag, len(self.text), dict(attrs).get("href")))

    def handle_endtag(self, tag):
        if not self._open or self._open[-1][0] != tag:
            raise ValueError("unmatched end tag")
        _, start, address = self._open.pop()
        self.entities.append((tag, start, len(self.text), address))

    def handle_data(self, data):
        self.text += re.sub("[\r\u2028-\u202e]", "", data)

    @property
    def units(self):
        return len(self.text.encode("utf-16-le")) // 2

    def within(self, tag):
        return [self.text[start:end] for kind, start, end, _ in self.entities if kind == tag]

    def links(self):
        return [address for tag, _, _, address in self.entities if tag == "a"]

    def live(self):
        """The pings and clickable commands."""
        code = [(start, end) for tag, start, end, _ in self.entities if tag == "code"]
        return [
            found[0]
            for found in re.finditer(r"(?<!\w)@\w+|(?<![\w/])/\w+", self.text, re.ASCII)
            if not any(start < found.end() and found.start() < end for start, end in code)
        ]
