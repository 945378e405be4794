"""The table of people."""

import csv

from playwright.sync_api import expect

from tests.bot.report.made_up import conversation, expect_rows


def saved(page):
    with page.expect_download() as download:
        page.click("#people-csv")
    return list(csv.DictReader(download.value.path().read_text("utf-8-sig").splitlines()))


def test_names_sort_and_the_csv_follows_the_table(visit, model):
    names = ["zoe", "zoe", "Émile", '=1+1, "x"', "Bo"]
    page = visit("tab=people", conversation(model, [(name, "hello", None, 1) for name in names]))
    shown = page.locator("#members tbody th")
    expect(shown.first).to_have_text("zoe")
    page.get_by_role("link", name="Name").click()
    expect(shown).to_have_text(['=1+1, "x"', "Bo", "Émile", "zoe"])
    page.get_by_role("link", name="Name").click()
    page.reload()
    lines = [(line["member"], line["messages"]) for line in saved(page)]
    assert lines == [("zoe", "2"), ("Émile", "1"), ("Bo", "1"), ('\'=1+1, "x"', "1")]


def test_a_few_columns_at_first_and_every_one_explained_on_request(visit):
    page = visit("tab=people")
    headings = page.locator("#members thead th")
    plain = ["Name", "Messages", "Threads", "Questions", "Answers", "Days active", "Last message"]
    expect(headings).to_have_text(plain)
    page.locator("#measure-choices").get_by_text("All").click()
    expect(page.locator("#glossary dt")).to_have_text(headings.all_text_contents()[1:])
    expect(page.locator("#glossary dd").last).to_be_visible()
    assert all(page.locator("#glossary dd").all_text_contents())
    lines = saved(page)
    assert {"fog", "eigenvector_by_mark", "key_messages"} <= lines[0].keys()
    assert round(sum(float(line["score"]) for line in lines)) == 100
    page.locator("#members tr", has_text="Ines").locator(".key-message").click()
    expect_rows(page, "thread", 0, 2, 4)
