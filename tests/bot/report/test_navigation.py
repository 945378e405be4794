"""The address, Back and the reader's place, in a real browser."""

from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread

import pytest
from playwright.sync_api import expect

from tests.bot.report.made_up import NOTES, TALK, expect_rows, open_tab, row_of


@pytest.fixture(params=["file", "server"])
def address(request, report):
    if request.param == "file":
        yield report.as_uri()
        return
    handler = partial(SimpleHTTPRequestHandler, directory=report.parent)
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        Thread(target=server.serve_forever).start()
        yield f"http://127.0.0.1:{server.server_port}/{report.name}"
        server.shutdown()


def test_a_reload_back_and_forward_keep_the_search_and_the_thread(tab, address):
    tab.goto(address)
    tab.locator("#search").press_sequentially("nozzle")
    tab.click("#messages .row")
    assert tab.url == f"{address}#tab=threads&q=nozzle&open=m2&pane=messages"
    tab.reload()
    expect_rows(tab, "thread", 0, 2, 4)
    expect(tab.locator("#search")).to_have_value("nozzle")
    tab.go_back()
    expect_rows(tab, "messages", 2)
    tab.go_back()
    expect(tab.locator("#brief")).to_be_visible()
    expect(tab.locator("#search")).to_have_value("")
    tab.go_forward()
    expect_rows(tab, "messages", 2)


def test_it_opens_on_the_overview_whose_entries_open_their_messages(visit):
    page = visit()
    page.locator("#brief a", has_text="Who is driving to the fair").click()
    expect_rows(page, "thread", 1, 3)
    page.go_back()
    page.click("#latest-unanswered a")
    expect_rows(page, "thread", 6)
    expect(page.locator("#thread .chosen .tag")).to_have_text("Unanswered")
    page.get_by_role("link", name="In the chat").click()
    expect(page.locator("#thread .chosen")).to_contain_text("multimeter")
    expect(row_of(page, "thread", "note 0")).to_be_in_viewport()
    expect(row_of(page, "thread", "note 0")).to_contain_class("outside")


def test_replies_to_goes_to_that_message_and_keeps_the_thread(visit):
    page = visit("tab=threads&open=m4")
    page.get_by_role("link", name="seems to follow Ines, 90% sure").click()
    expect(page.locator("#thread .chosen .text")).to_have_text(TALK[2][1])
    page.locator("#thread").get_by_role("link", name="replies to Mira").click()
    expect(page.locator("#thread .chosen .text")).to_have_text(TALK[0][1])
    expect_rows(page, "thread", 0, 2, 4)


def scroll_to(page, share):
    page.locator("#messages").evaluate(
        """(box, share) => new Promise(done => {
            box.addEventListener("scroll", done, { once: true });
            box.scrollTop = share * (box.scrollHeight - box.clientHeight);
        })""",
        share,
    )


def test_the_scrollbar_spans_the_whole_chat_with_few_rows_in_the_page(visit):
    page = visit("tab=threads")
    newest = row_of(page, "messages", f"note {NOTES - 1}")
    expect(newest).to_be_in_viewport()
    scroll_to(page, 0)
    expect(row_of(page, "messages", TALK[0][1])).to_be_in_viewport()
    scroll_to(page, 0.5)
    expect(row_of(page, "messages", "note 248")).to_be_in_viewport()
    scroll_to(page, 1)
    expect(newest).to_be_in_viewport()
    assert page.locator("#messages .row").count() < 100


def test_the_results_keep_their_place(visit):
    page = visit("tab=threads&q=note")
    scroll_to(page, 0.5)
    middle = row_of(page, "messages", "note 246")
    expect(middle).to_be_in_viewport(ratio=0.99)
    before = middle.bounding_box()
    for leave in (lambda: page.click("#close-thread"), page.go_back):
        middle.click()
        expect(page.locator("#thread .text")).to_have_text("note 246")
        page.reload()
        leave()
        expect(middle).to_be_in_viewport()
        assert middle.bounding_box()["y"] == pytest.approx(before["y"], abs=1)


def test_back_returns_to_the_same_height_of_the_overview(visit):
    page = visit()
    page.set_viewport_size({"width": 400, "height": 500})
    page.locator("#regulars-list").get_by_text("Ines").click()
    expect_rows(page, "messages", 2)
    page.go_back()
    expect(page.locator("#regulars-list")).to_be_in_viewport()


def test_a_wrong_address_does_no_harm(visit):
    page = visit("tab=x&open=gone&from=2026-13-45&zone=Mars&threshold=7&order=x&sort=constructor")
    expect(page.locator("#missing")).to_be_visible()
    expect(page.locator("#tiles a").first).to_contain_text(f"{len(TALK)} messages")
    for name in ("Threads", "Questions", "People", "Methods"):
        open_tab(page, name)
    expect(page.locator("#missing")).to_be_hidden()
    expect(page.locator(".chip")).to_have_count(0)


def test_the_keyboard_searches_opens_and_closes(visit):
    page = visit()
    keys = page.keyboard
    keys.press("/")
    keys.type("printer")
    page.focus("#threads")
    keys.press("Tab")
    keys.press("Tab")
    expect(page.locator("#messages")).to_be_focused()
    keys.press("ArrowUp")
    keys.press("Enter")
    expect(page.locator("#thread")).to_be_focused()
    expect(page.locator("#thread .chosen .text")).to_have_text(TALK[2][1])
    keys.press("Escape")
    expect_rows(page, "messages", 0, 2, 4)
    keys.press("Escape")
    keys.press("Home")
    expect(page.locator("#messages [aria-selected=true] .text")).to_have_text(TALK[0][1])
    expect(page.locator("#search")).to_have_value("")
