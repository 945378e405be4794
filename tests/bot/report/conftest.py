import os
import shutil

import pytest

from bot.report.render import render
from engine.topics.topic import Topic
from tests.bot.report.made_up import TALK, conversation


@pytest.fixture(scope="session")
def launch_options():
    chromium = shutil.which("chromium") or shutil.which("chromium-browser")
    if chromium is None:
        missing = pytest.fail if os.environ.get("CI") == "true" else pytest.skip
        missing("the report's tests need chromium on PATH")
    return {"executable_path": chromium, "args": ["--disable-gpu"]}


# Playwright keeps an event loop running, so it must stop before another module's async tests.
@pytest.fixture(scope="module")
def tab(launch_options):
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        yield playwright.chromium.launch(**launch_options).new_page(timezone_id="UTC")


@pytest.fixture(scope="session")
def report(model, tmp_path_factory):
    topics = [Topic("printers", "3D printing and filament"), Topic("<b>travel</b>", "lifts by car")]
    chat = conversation(model, TALK, stated_topics=topics)
    vars(chat)["topics"] = ["printers", "<b>travel</b>"] * 2 + ["printers"] + [None] * len(TALK[5:])
    path = tmp_path_factory.mktemp("report") / "report.html"
    path.write_text(render(chat))
    return path


@pytest.fixture
def visit(tab, request, tmp_path):
    """Opens a report, and afterwards checks that it fetched nothing and complained of nothing."""
    heard, opened = [], set()

    def hear(event):
        heard.append(getattr(event, "url", event))

    def visit(address="", chat=None):
        path = tmp_path / "report.html" if chat else request.getfixturevalue("report")
        if chat:
            path.write_text(render(chat))
        opened.add(path.as_uri())
        tab.goto("about:blank")
        tab.goto(f"{path.as_uri()}#{address}")
        return tab

    tab.set_viewport_size({"width": 1000, "height": 700})
    tab.emulate_media(color_scheme="light")
    kinds = ("request", "pageerror", "console")
    for kind in kinds:
        tab.on(kind, hear)
    yield visit
    for kind in kinds:
        tab.remove_listener(kind, hear)
    assert set(heard) == opened
