"""Puts the sections, their data, scripts and styles together into one page."""

import hashlib
from base64 import b64encode
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any, NamedTuple

import orjson
from jinja2 import Environment, FileSystemLoader, StrictUndefined

from bot.report.conversation import Conversation
from bot.report.sections import activity, brief, chat, map, participation, questions, topics

_FOLDER = Path(__file__).parent
_SHARED_SCRIPTS = ("state", "rows", "chart", "controls")


class Section(NamedTuple):
    """Its template reads what `facts` returns as `facts`; its script, as `data.NAME`."""

    name: str
    title: str
    facts: Callable[[Conversation], Any] = lambda _: None
    shows_relations: bool = False


SECTIONS = (
    Section("brief", "What mattered", brief.facts),
    Section("chat", "Threads", chat.facts),
    Section("graph", "Conversation graph", shows_relations=True),
    Section("activity", "Activity", activity.facts),
    Section("topics", "Topics", topics.facts),
    Section("questions", "Unanswered questions", questions.facts),
    Section("participation", "Participation", participation.facts),
    Section("map", "Map of messages", map.facts),
)


def render(conversation: Conversation) -> str:
    sections = [s for s in SECTIONS if conversation.shows_relations or not s.shows_relations]
    # The map needs nothing that the others work out, and keeps one core busy for as long.
    with ThreadPoolExecutor(1) as aside:
        mapping = aside.submit(map.facts, conversation)
        data = {s.name: s.facts(conversation) for s in sections if s.name != "map"}
        data["map"] = mapping.result()
    names = [f"sections/{section.name}" for section in sections]
    style = _joined(["page/page", *names], ".css")
    script = _joined([*(f"page/{name}" for name in _SHARED_SCRIPTS), *names, "page/start"], ".js")
    templates = Environment(
        loader=FileSystemLoader(_FOLDER), autoescape=True, undefined=StrictUndefined
    )
    templates.filters["grouped"] = "{:,}".format
    return templates.get_template("page/page.html").render(
        conversation=conversation,
        sections=sections,
        data=data,
        # Without a "<", no member's text can end the element that holds it.
        json=orjson.dumps(data).replace(b"<", b"\\u003c").decode(),
        style=style,
        script=script,
        # The browser runs only this script and style, and fetches nothing.
        policy=f"default-src 'none'; base-uri 'none'; form-action 'none'; img-src data:; "
        f"style-src {_digest(style)}; script-src {_digest(script)}",
    )


def _joined(names: Iterable[str], suffix: str) -> str:
    files = (_FOLDER / f"{name}{suffix}" for name in names)
    return "\n".join(file.read_text("utf-8") for file in files if file.exists())


def _digest(source: str) -> str:
    return f"'sha256-{b64encode(hashlib.sha256(source.encode()).digest()).decode()}'"
