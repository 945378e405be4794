"""Puts the sections, their data, scripts and styles together into one page."""

import hashlib
from base64 import b64encode
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any, NamedTuple

import orjson
from jinja2 import Environment, FileSystemLoader, StrictUndefined

from bot.report import messages
from bot.report.conversation import Conversation
from bot.report.sections import brief, bursts, collaboration, links, people, questions, topics

_FOLDER = Path(__file__).parent
# In the order in which they run. Each may use those before it.
_SHARED = (
    "page", "clock", "histogram", "search", "threads", "address", "selection", "text", "rows",
    "messages", "chart", "filters", "period", "threshold", "columns", "traces",
)  # fmt: skip

TABS = {
    "overview": "Overview",
    "threads": "Threads",
    "questions": "Questions",
    "people": "People",
    "methods": "Methods",
}


class Section(NamedTuple):
    """Its template reads what `facts` returns as `facts`; its script, as `data.NAME`."""

    name: str
    tab: str
    facts: Callable[[Conversation], Any] = lambda _: None
    column: str = "whole"  # or "main" or "side", which stand beside each other
    shows_relations: bool = False


SECTIONS = (
    Section("totals", "overview"),
    Section("activity", "overview"),
    Section("brief", "overview", brief.facts, "main"),
    Section("links", "overview", links.facts, "main"),
    Section("unanswered", "overview", column="side"),
    Section("topics", "overview", topics.facts, "side"),
    Section("regulars", "overview", column="side"),
    Section("reading", "threads"),
    Section("questions", "questions", questions.facts),
    Section("people", "people", people.facts),
    Section("graph", "methods", shows_relations=True),
    Section("bursts", "methods", bursts.facts),
    Section("collaboration", "methods", collaboration.facts),
)


def render(conversation: Conversation) -> str:
    sections = [s for s in SECTIONS if conversation.shows_relations or not s.shows_relations]
    data = {"chat": messages.facts(conversation)}
    data |= {section.name: section.facts(conversation) for section in sections}
    files = [*(f"page/{name}" for name in _SHARED), *(f"sections/{s.name}" for s in sections)]
    style, script = _joined(files, ".css"), _joined([*files, "page/start"], ".js")
    templates = Environment(
        loader=FileSystemLoader(_FOLDER), autoescape=True, undefined=StrictUndefined
    )
    templates.filters["grouped"] = "{:,}".format
    return templates.get_template("page/page.html").render(
        conversation=conversation,
        tabs=TABS,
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
