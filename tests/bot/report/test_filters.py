"""The search, the period and the other filters, and that every section counts alike."""

import re
from datetime import UTC, datetime

import pytest
from playwright.sync_api import expect

from engine.messages import Kind
from tests.bot.report.made_up import (
    TALK,
    alone,
    conversation,
    expect_rows,
    open_tab,
    picture,
)


def numbers(texts):
    return [int(re.search(r"\d[\d,]*", text)[0].replace(",", "")) for text in texts]


def column(page, place):
    return numbers(page.locator(f"#members tbody td:nth-child({place})").all_text_contents())


def test_each_filter_is_shown_and_comes_off_alone(visit):
    page = visit("person=Mira&q=the&from=2026-03-01&to=2026-03-02")
    page.locator("#topic-list").get_by_text("printers").click()
    expect_rows(page, "messages", 4)
    chips = ["Searchthe×", "Period1 – 2 Mar 2026×", "Topicprinters×", "PersonMira×"]
    expect(page.locator(".chip")).to_have_text(chips)
    expect(page.locator("#status")).to_have_text("1 of 507 messages")
    page.locator(".chip", has_text="Person").click()
    expect_rows(page, "messages", 2, 4)
    page.locator(".chip", has_text="Search").click()
    expect_rows(page, "messages", 0, 2, 4)
    page.get_by_role("link", name="Clear all").click()
    expect(page.locator("#message-count")).to_have_text("507 messages")


@pytest.mark.parametrize("address", ["", "zone=Asia/Kathmandu&from=2026-03-01T15:47"])
def test_a_bar_opens_what_it_counts_and_every_section_agrees(visit, address):
    page = visit(address)
    labels = page.locator("#bars a").evaluate_all("bars => bars.map(bar => bar.ariaLabel)")
    counts = numbers(label.rpartition(": ")[2] for label in labels)
    assert sum(counts) == numbers(page.locator(".tile").all_text_contents())[0]
    page.locator("#bars a").first.click()
    messages, threads, unanswered, people = numbers(page.locator(".tile").all_text_contents())
    assert messages == counts[0] < len(TALK)
    assert page.locator("#latest-unanswered a").count() == unanswered > 0
    open_tab(page, "Threads")
    assert page.locator("#messages .row").count() == messages
    assert page.locator("#threads .row").count() == threads
    open_tab(page, "Questions")
    assert page.locator("#question-list .row").count() == unanswered
    asked = numbers(page.locator("#question-choices a").all_text_contents())[-1]
    open_tab(page, "People")
    assert (len(column(page, 2)), sum(column(page, 2))) == (people, messages)
    assert sum(column(page, 4)) == asked
    open_tab(page, "Methods")
    expect(page.locator("#graph-extent")).to_contain_text(f"of {messages} messages")


def test_picked_dates_narrow_the_overview(visit):
    page = visit()
    page.click("#period summary")
    page.fill("#from", "2026-03-05")
    page.fill("#to", "2026-03-06")
    expect(page.locator("#status")).to_have_text("48 of 507 messages")
    expect(page.locator("#regulars-list a")).to_have_text(["Omar48"])
    expect(page.locator("#topic-list a, #latest-unanswered a")).to_have_count(0)
    expect(page.locator("#brief")).not_to_contain_text("printer")
    page.get_by_role("link", name="Last 7 days").click()
    expect(page.locator(".chip")).to_contain_text("16 – 22 Mar 2026")


def test_times_follow_the_chosen_zone_through_a_change_of_clocks(visit, model):
    times = {n: {"time": datetime(2026, 3, 29, n, 30, tzinfo=UTC)} for n in (0, 1)}
    page = visit("tab=threads", conversation(model, alone("a", "b"), times))
    shown = page.locator("#messages .byline a")
    expect(shown).to_have_text(["29 Mar 2026, 00:30", "29 Mar 2026, 01:30"])
    page.click("#period summary")
    page.select_option("#zone", "Europe/Berlin")
    page.reload()
    expect(shown).to_have_text(["29 Mar 2026, 01:30", "29 Mar 2026, 03:30"])


def test_search_ignores_accents_and_apostrophes_and_takes_phrases(visit, model):
    texts = ["The Café isn’t open", "open the\ncafe\u0301", "Ёлка в Łodzi", "it isn't (a+b)"]
    page = visit("", conversation(model, alone(*texts)))
    for query, rows, marked in [
        ("CAFE", [0, 1], ["Café", "cafe\u0301"]),
        ("isn't", [0, 3], ["isn’t", "isn't"]),
        ("isn’t mira (a+", [3], ["isn't", "(a+"]),
        ('"open the café"', [1], ["open the\ncafe\u0301"]),
        ("“cafe the”", [], []),
        ("елка lodz", [2], ["Ёлка", "Łodz"]),
    ]:
        page.fill("#search", query)
        assert page.locator("#messages .text").all_text_contents() == [texts[n] for n in rows]
        assert page.locator("#messages .text mark").all_text_contents() == marked


def test_the_slider_cuts_only_guesses_and_the_count_never_falls(visit):
    page = visit("tab=threads&to=2026-03-01T10:04")
    page.click("#guide summary")
    for threshold, threads in [("0.6", 2), ("0.61", 3), ("1", 4)]:
        page.fill("#threshold", threshold)
        expect(page.locator("#threshold-effect")).to_contain_text(f"makes {threads} threads")
        expect(page.locator("#threads .row")).to_have_count(threads)
    page.locator(".chip", has_text="100% sure").click()
    expect(page.locator("#thread-count")).to_have_text("2 threads")


def test_notices_and_bots_are_counted_apart(visit, model):
    kinds = {0: {"kind": Kind.SYSTEM}, 1: {"kind": Kind.BOT}}
    page = visit("tab=threads", conversation(model, TALK[:4], kinds))
    expect(page.locator("#message-count")).to_have_text("3 messages and 1 notice")
    open_tab(page, "People")
    expect(page.locator("#people-count")).to_have_text("2 people and 1 bot")
    assert sum(column(page, 2)) == 3


def test_the_graph_follows_a_search_and_opens_its_messages(visit):
    page = visit("tab=methods&q=ride")
    expect(page.locator("#graph-extent")).to_contain_text("In view: 1 of 1 message.")
    page.focus("#graph-chart")
    for _ in range(2):
        page.keyboard.press("ArrowDown")
    expect(page.locator("#graph-readout")).to_contain_text("Kofi, 1 Mar 2026, 10:03")
    page.keyboard.press("Enter")
    expect_rows(page, "thread", 1, 3)


def test_the_graph_zooms_and_traces_words(visit):
    page = visit("tab=methods")
    pictures = [picture(page, "graph")]
    page.fill("#trace", "print, rinter")
    expect(page.locator("#traced .key")).to_have_text(["print: 3", "rinter: 0"])
    pictures.append(picture(page, "graph"))
    for control in ("#zoom-in", "#zoom-all", "#evenly"):
        page.click(control)
        pictures.append(picture(page, "graph"))
    assert len(set(pictures)) == 5


def test_a_log_without_dates_counts_its_days(visit, model):
    times = {n: {"time": datetime(1970, 1, n + 1, 9, tzinfo=UTC)} for n in (0, 1)}
    page = visit("zone=Asia/Tokyo", conversation(model, alone("a", "b"), times))
    page.locator("#bars a").last.click()
    open_tab(page, "Threads")
    expect(page.locator("#messages .byline a")).to_have_text("Day 2, 09:00")
