"""A chat for the page's tests. Its links are written out here, so new weights change nothing."""

from datetime import UTC, datetime, timedelta
from functools import cache

from playwright.sync_api import expect

from bot.report.conversation import Conversation
from engine.messages import Link, Message, Source
from engine.text.sentences import SentenceEncoder
from engine.text.settings import DEFAULT_ENCODER

START = datetime(2026, 3, 1, 10, tzinfo=UTC)
HOSTILE = (
    "</script><!--<script><img src=http://127.0.0.1:9/x onerror=console.log(1)> {{ 7*7 }} $& \u2028"
)
NOTES = 500
TALK = [
    ("Mira", "Why does my 3D printer jam with PETG filament?", None, 1),
    ("Tomas", "Who is driving to the fair on Saturday?", None, 1),
    ("Ines", "Raise the printer nozzle temperature to 240 degrees", 0, 1),
    ("Kofi", "You can ride with me, I leave the station at nine", 1, 0.6),
    ("Mira", "The printer works now, thanks", 2, 0.9),
    (HOSTILE, HOSTILE, None, 1),
    ("Yuki", "Has anyone seen my red multimeter on the bench?", None, 1),
    *(("Omar", f"note {number}", None, 1) for number in range(NOTES)),
]


def conversation(model, talk, changes=None, **fields):
    """Ten messages a minute apart, and then one an hour. `changes` holds fields, by row."""
    linked = []
    for row, (name, text, parent, sure) in enumerate(talk):
        time = START + (timedelta(minutes=row) if row < 10 else timedelta(hours=row - 9))
        said = {"id": f"m{row}", "time": time, "author": name, "name": name, "text": text}
        message = Message(**said | (changes or {}).get(row, {}))
        source = Source.NONE if parent is None else Source.NATIVE if sure == 1 else Source.INFERRED
        link = Link(message.id, None if parent is None else f"m{parent}", source, sure)
        linked.append((message, link))
    chat = Conversation(HOSTILE, linked, 0.1, model, DEFAULT_ENCODER, **fields)
    vars(chat)["sentences"] = _encoder()
    return chat


@cache
def _encoder():
    """Loaded once, for all the chats."""
    return SentenceEncoder(DEFAULT_ENCODER)


def alone(*texts):
    return [("Mira", text, None, 1) for text in texts]


def expect_rows(page, box, *rows):
    expect(page.locator(f"#{box}")).to_be_visible()
    expect(page.locator(f"#{box} .row > .text")).to_have_text([TALK[row][1] for row in rows])


def row_of(page, box, words):
    return page.locator(f"#{box} .row").filter(has=page.get_by_text(words, exact=True))


def open_tab(page, name):
    page.locator("nav").get_by_role("link", name=name).click()


def picture(page, name):
    canvas = page.locator(f"#{name}-chart")
    canvas.scroll_into_view_if_needed()
    for _ in range(3):
        page.evaluate("new Promise(requestAnimationFrame)")
    return canvas.evaluate("canvas => canvas.toDataURL()")
