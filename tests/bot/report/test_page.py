"""The page in a real browser. Its links are written out here, so new weights change nothing."""

from dataclasses import replace
from datetime import UTC, datetime, timedelta

import pytest
from playwright.sync_api import expect

from bot.report.conversation import Conversation
from bot.report.render import render
from engine.messages import Link, Message, Source
from engine.spoilers import conceal, mark
from engine.text.settings import DEFAULT_ENCODER
from engine.topics.topic import Topic

START = datetime(2026, 3, 1, 10, tzinfo=UTC)
HOSTILE = (
    "</script><!--<script><img src=http://127.0.0.1:9/x onerror=console.log(1)> {{ 7*7 }} $& \u2028"
)
TALK = [
    ("Mira", "Why does my 3D printer jam with PETG filament?", None, 1),
    ("Tomas", "Who is driving to the fair on Saturday?", None, 1),
    ("Ines", "Raise the printer nozzle temperature to 240 degrees", 0, 1),
    ("Kofi", "You can ride with me, I leave the station at nine", 1, 0.6),
    ("Mira", "The printer works now, thanks", 2, 0.9),
    (HOSTILE, HOSTILE, None, 1),
    ("Yuki", "Has anyone seen my red multimeter on the bench?", None, 1),
    *(("Omar", f"note {number}", None, 1) for number in range(500)),
]


def conversation(model, talk, **fields):
    linked = []
    for number, (name, text, parent, sure) in enumerate(talk):
        message = Message(str(number), START + timedelta(minutes=number), name, name, text)
        source = Source.NONE if parent is None else Source.NATIVE if sure == 1 else Source.INFERRED
        linked.append(
            (message, Link(message.id, None if parent is None else str(parent), source, sure))
        )
    return Conversation(HOSTILE, linked, 0.1, model, DEFAULT_ENCODER, **fields)


@pytest.fixture(scope="module")
def report(model, tmp_path_factory):
    topics = [Topic("printers", "3D printing and filament"), Topic("<b>travel</b>", "lifts by car")]
    path = tmp_path_factory.mktemp("report") / "report.html"
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("bot.report.sections.map.SAMPLE", 40)
        patch.setattr("bot.report.conversation.ENCODED_MESSAGES", 10)
        path.write_text(render(conversation(model, TALK, stated_topics=topics)))
    return path


@pytest.fixture
def visit(tab):
    """Opens a page, and afterwards checks that it fetched nothing and complained of nothing."""
    heard = []

    def hear(event):
        heard.append(event)

    def visit(path):
        tab.goto(path.as_uri())
        return tab

    tab.set_viewport_size({"width": 1000, "height": 700})
    tab.emulate_media(color_scheme="light")
    kinds = ("request", "pageerror", "console")
    for kind in kinds:
        tab.on(kind, hear)
    yield visit
    for kind in kinds:
        tab.remove_listener(kind, hear)
    assert [getattr(event, "url", event) for event in heard] == [tab.url]


@pytest.fixture
def page(visit, report):
    return visit(report)


def shown(page):
    return page.locator("#messages .text").all_text_contents()


def texts(*rows):
    return [TALK[row][1] for row in rows]


def picture(page, name):
    canvas = page.locator(f"#{name}-chart")
    canvas.scroll_into_view_if_needed()
    for _ in range(3):
        page.evaluate("new Promise(requestAnimationFrame)")
    return canvas.evaluate("canvas => canvas.toDataURL()")


def test_members_text_stays_text(page):
    assert shown(page)[5] == HOSTILE.strip()
    assert page.locator("h1").text_content() == HOSTILE
    assert page.locator("img, b").count() == 0
    page.fill("#search", "$& <img")
    assert shown(page) == [HOSTILE.strip()]


def test_threads_have_their_own_colours_and_a_click_isolates_one(page):
    rows = page.locator("#messages .row")
    colours = [
        rows.nth(n).evaluate("row => getComputedStyle(row).borderLeftColor") for n in range(3)
    ]
    assert colours[0] == colours[2] != colours[1]
    rows.nth(2).click()
    assert shown(page) == texts(0, 2, 4)
    page.locator("#threads .row").nth(1).click()
    assert shown(page) == texts(1, 3)
    page.click("#show-all")
    assert shown(page)[:5] == texts(0, 1, 2, 3, 4)


def test_search_finds_words_and_names(page):
    page.fill("#search", "PRINTER mira")
    assert shown(page) == texts(0, 4)
    expect(page.locator("#threads .row")).to_have_count(1)
    expect(page.locator("#messages mark").first).to_have_text("printer")


@pytest.mark.parametrize(("threshold", "sizes"), [("0.6", [3, 2]), ("0.61", [3]), ("1", [2])])
def test_the_slider_cuts_inferred_links_only(page, threshold, sizes):
    page.fill("#threshold", threshold)
    listed = page.locator("#threads .quiet").all_text_contents()
    assert [int(line.split()[0]) for line in listed] == sizes


def test_a_title_in_the_brief_opens_its_thread(page):
    page.locator("#brief button", has_text="Who is driving to the fair").click()
    assert shown(page) == texts(1, 3)


def test_the_keyboard_reaches_everything(page):
    keys = page.keyboard
    keys.press("/")
    keys.type("driving")
    for _ in range(5 + page.locator("#brief button").count()):
        keys.press("Tab")
    expect(page.locator("#messages")).to_be_focused()
    keys.press("ArrowDown")
    keys.press("Enter")
    assert shown(page) == texts(1, 3)
    keys.press("Escape")
    keys.press("End")
    expect(page.locator("#messages [aria-selected]")).to_contain_text("note 499")
    picture(page, "graph")
    page.focus("#graph-chart")
    keys.press("ArrowDown")
    expect(page.locator("#graph-readout")).to_contain_text("Tomas, 2026-03-01 10:01")
    keys.press("Enter")
    assert shown(page) == texts(1, 3)


def test_scrolling_reaches_the_end_with_few_rows_in_the_page(page):
    scrolled_to_end = """() => {
        const box = document.getElementById("messages");
        box.scrollTop = box.scrollHeight;
        return box.textContent.includes("note 499");
    }"""
    for _ in range(30):
        page.evaluate("new Promise(requestAnimationFrame)")
        page.evaluate(scrolled_to_end)
    assert shown(page)[-1] == "note 499"
    assert len(shown(page)) < 200


def test_the_graph_zooms_and_traces_words(page):
    pictures = [picture(page, "graph")]
    page.fill("#trace", "print, rinter")
    expect(page.locator("#traced .key")).to_have_text(["print: 3", "rinter: 0"])
    pictures.append(picture(page, "graph"))
    for control in ("#zoom-in", "#zoom-all"):
        page.click(control)
        pictures.append(picture(page, "graph"))
    assert len(set(pictures)) == 4


def test_a_topic_and_a_question_lead_to_their_messages(page):
    page.get_by_role("button", name="printers").click()
    assert shown(page)[:2] == texts(0, 2)
    expect(page.locator("#unanswered .text")).to_have_text(texts(6))
    page.click("#unanswered .row")
    assert shown(page) == texts(6)


def test_a_phone_in_dark_mode(page):
    page.set_viewport_size({"width": 320, "height": 640})
    light = [picture(page, name) for name in ("graph", "activity", "map")]
    page.emulate_media(color_scheme="dark")
    assert set(light).isdisjoint(picture(page, name) for name in ("graph", "activity", "map"))
    assert page.evaluate("document.documentElement.scrollWidth") <= 320
    assert page.evaluate("getComputedStyle(document.body).backgroundColor") == "rgb(20, 23, 27)"


@pytest.mark.parametrize("shows_relations", [True, False])
def test_one_wordless_message(model, visit, tmp_path, shows_relations):
    alone = conversation(model, [("Mira", "", None, 1)], shows_relations=shows_relations)
    (path := tmp_path / "report.html").write_text(render(alone))
    page = visit(path)
    page.click("#messages .row")
    assert shown(page) == ["(no text)"]
    assert page.locator("#graph").count() == shows_relations


def test_the_members_table_sorts_opens_and_saves(visit, report):
    page = visit(report)
    page.get_by_role("button", name="Messages", exact=True).click()
    expect(page.locator("#members tbody th").first).to_have_text("Omar")
    with page.expect_download() as saved:
        page.click("#members-csv")
    assert saved.value.path().read_text("utf-8-sig").startswith("member,id,score,")
    page.locator("#members tr", has_text="Ines").get_by_role("button").click()
    assert shown(page) == [TALK[row][1] for row in (0, 2, 4)]


def test_a_spoiler_is_hidden_until_it_is_clicked(tab, model, tmp_path):
    chat = conversation(model, TALK[:5])
    text, spoilers = conceal(f"Why does {mark('Zorg <b>')} jam my printer, and {mark('Quill')}?")
    chat.linked[0] = replace(chat.linked[0][0], text=text, spoilers=spoilers), chat.linked[0][1]
    (tmp_path / "report.html").write_text(render(chat))
    tab.goto((tmp_path / "report.html").as_uri())
    expect(tab.locator("#threads")).to_contain_text("Why does [spoiler] jam my printer")
    assert "Zorg" not in tab.locator("main").inner_html()
    tab.locator("#messages button.spoiler").first.click()
    first = tab.locator("#messages .row .text").first
    expect(first).to_have_text("Why does Zorg <b> jam my printer, and spoiler?")
    tab.locator("#messages button.spoiler").press("Enter")
    first.click(position={"x": 2, "y": 2})
    expect(first).to_have_text("Why does Zorg <b> jam my printer, and Quill?")
    expect(tab.locator("#threads")).not_to_contain_text("Zorg")
