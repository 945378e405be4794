"""The page at a width of 320 pixels."""

import pytest
from playwright.sync_api import expect

from tests.bot.report.made_up import expect_rows, open_tab, picture

PHONE = {"width": 320, "height": 640}


@pytest.fixture
def visit_phone(visit):
    def visit_phone(address):
        page = visit(address)
        page.set_viewport_size(PHONE)
        return page

    return visit_phone


def test_nothing_is_wider_than_the_screen_and_the_filters_stay_on_it(visit_phone):
    page = visit_phone(f"q=e {'e ' * 60}&from=2026-03-01T10:00&to=2026-03-20T10:00&measures=all")
    for name in ("Overview", "Threads", "Questions", "People", "Methods"):
        open_tab(page, name)
        page.evaluate("scrollTo(0, 1e5)")
        assert page.evaluate("document.documentElement.scrollWidth") <= PHONE["width"]
        for shown in page.locator(".chip .cross, #status, nav a").all():
            expect(shown).to_be_in_viewport(ratio=0.99)
    page.click("#period summary")
    expect(page.locator("#period .card")).to_be_in_viewport(ratio=0.99)


def test_one_pane_shows_at_a_time(visit_phone):
    page = visit_phone("tab=threads&topic=printers")
    expect(page.locator("#messages")).to_be_hidden()
    page.click("#threads .row")
    expect_rows(page, "thread", 0, 2, 4)
    expect(page.locator("#threads")).to_be_hidden()
    page.click("#close-thread")
    page.locator("#pane-choices").get_by_text("Messages").click()
    expect_rows(page, "messages", 0, 2, 4)


def test_dark_mode_reaches_the_charts(visit_phone):
    page = visit_phone("tab=methods")
    light = [picture(page, name) for name in ("graph", "bursts")]
    page.emulate_media(color_scheme="dark")
    assert set(light).isdisjoint(picture(page, name) for name in ("graph", "bursts"))
    assert page.evaluate("getComputedStyle(document.body).backgroundColor") == "rgb(20, 23, 27)"
