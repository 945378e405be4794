"""Members' words on the page: as text, with links, spoilers and media."""

from urllib.parse import quote

import pytest
from playwright.sync_api import expect

from engine.messages import Kind, Media
from engine.spoilers import conceal, mark
from tests.bot.report.made_up import HOSTILE, TALK, alone, conversation, expect_rows, open_tab

TABS = ("Overview", "Threads", "Questions", "People", "Methods")


def test_members_text_stays_text(visit):
    page = visit(f"person={quote(HOSTILE)}")
    assert page.locator("h1").text_content() == HOSTILE
    page.fill("#search", "$& <img")
    expect_rows(page, "messages", 5)
    for name in (*TABS, None):
        open_tab(page, name) if name else page.get_by_role("link", name="Clear all").click()
        assert page.locator("img, b").count() == 0
    page = visit(f"topic={quote(HOSTILE)}&q={quote(HOSTILE)}")
    expect(page.locator(".chip bdi")).to_have_text([HOSTILE, HOSTILE])


def test_only_web_addresses_become_links(visit, model):
    links = {
        "see http://127.0.0.1:9/a?b=1&c=2.": ["http://127.0.0.1:9/a?b=1&c=2"],
        "(https://127.0.0.1:9/b) <https://127.0.0.1:9/c_(d)>": [
            "https://127.0.0.1:9/b",
            "https://127.0.0.1:9/c_(d)",
        ],
        'https://127.0.0.1:9/e"onclick="x \u202e': ["https://127.0.0.1:9/e"],
        "[javascript:x](https://127.0.0.1:9/f\u202egpj)": ["https://127.0.0.1:9/f"],
        "javascript:alert(1) data:text/html,x file:///x ftp://127.0.0.1 http://[ http://.": [],
        "https://bank.example@127.0.0.1:9/": [],
    }
    page = visit("tab=threads", conversation(model, alone(*links)))
    assert page.locator("#messages .text").all_text_contents() == list(links)
    found = page.locator("#messages .text a").evaluate_all(
        "links => links.map(link => [link.href, link.textContent, link.rel])"
    )
    addresses = [address for each in links.values() for address in each]
    assert found == [[address, address, "noopener noreferrer"] for address in addresses]


def test_media_is_named(visit, model):
    media = {0: {"media": Media.VOICE}, 1: {"media": Media.PICTURE}}
    page = visit("tab=threads", conversation(model, alone("", "my bench", ""), media))
    named = ["Voice message", "Picture", "No text (probably a picture or a file)"]
    expect(page.locator("#messages .media")).to_have_text(named)
    expect(page.locator("#threads .text").last).to_have_text("[Voice message]")


def test_a_spoiler_is_hidden_until_it_is_clicked(visit, model):
    text, spoilers = conceal(f"Why does {mark('Zorg <b>')} jam my printer, and {mark('Quill')}?")
    page = visit("", conversation(model, TALK[:5], {0: {"text": text, "spoilers": spoilers}}))
    for name in (*TABS, "Threads"):
        open_tab(page, name)
    assert "Zorg" not in page.locator("main").inner_html()
    page.locator("#messages button.spoiler").first.click()
    first = page.locator("#messages .row .text").first
    expect(first).to_have_text("Why does Zorg <b> jam my printer, and spoiler?")
    page.locator("#messages button.spoiler").press("Enter")
    first.click(position={"x": 2, "y": 2})
    opened = page.locator("#thread .text").first
    expect(opened).to_have_text("Why does Zorg <b> jam my printer, and Quill?")
    expect(page.locator("#threads")).not_to_contain_text("Zorg")
    page.fill("#search", "zorg")
    expect(page.locator("#message-count")).to_have_text("0 messages")


@pytest.mark.parametrize(("kind", "count"), [(Kind.MESSAGE, "1 message"), (Kind.SYSTEM, "0 mes")])
def test_a_chat_of_one_wordless_line(visit, model, kind, count):
    page = visit("", conversation(model, alone(""), {0: {"kind": kind}}))
    for name in (*TABS, "Threads"):
        open_tab(page, name)
    expect(page.locator("#message-count")).to_contain_text(count)
    page.click("#messages .row")
    expect(page.locator("#thread .row")).to_have_count(1)
