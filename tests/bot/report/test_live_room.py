"""The report of a room that a running bot has stored, in a real browser."""

import asyncio
from dataclasses import replace
from zoneinfo import ZoneInfo

import pytest
from playwright.async_api import async_playwright, expect

from bot.cli.report import report
from engine.messages import Media
from tests.bot.test_import import KOFI, MIRA, ROOM, bot, said  # noqa: F401

TITLE = "<b>Mounting</b> a disk"


@pytest.fixture
async def open_report(launch_options, tmp_path):
    async with async_playwright() as playwright:
        browser = await playwright.chromium.launch(**launch_options)
        page = await browser.new_page(timezone_id="UTC")
        page.on("pageerror", (errors := []).append)

        async def open_report(room):
            await asyncio.to_thread(report, out=(out := tmp_path / "room.html"), room=room)
            await page.goto(out.as_uri())
            return page

        yield open_report
    assert not errors


async def test_it_has_the_rooms_titles_marks_media_and_zone(bot, open_report):  # noqa: F811
    first = said(1, MIRA, "How do I mount my usb disk on this laptop?")
    await bot.submit(
        first,
        said(2, KOFI, "Run sudo mount on the usb disk, as root", "1"),
        replace(said(3, MIRA, "", "2"), media=Media.STICKER),
        said(4, KOFI, "Does anyone know how to reset the door code?", minute=90),
        said(5, "9", "My own words, to be forgotten", minute=150),
    )
    bot.platform.admins.add(MIRA)
    for command in (f"/title 1 {TITLE}", "/config timezone Asia/Tokyo", "/solved 4"):
        await bot.ask(MIRA, command, room=ROOM)
    await bot.ask("9", "/forget", room=ROOM)

    page = await open_report(ROOM)
    await expect(page.locator(".tile").first).to_contain_text("4 messages")
    await expect(page.locator("#latest-unanswered")).to_have_text("Every question got an answer.")
    await page.locator("#brief").get_by_text(TITLE).click()
    await page.reload()
    await expect(page.locator("#thread-heading .title")).to_have_text(TITLE)
    await expect(page.locator("#thread .media")).to_have_text("Sticker")
    clock = f"{first.time.astimezone(ZoneInfo('Asia/Tokyo')):%H:%M}"
    await expect(page.locator("#thread .chosen .byline")).to_contain_text(clock)
    await expect(page.locator("#graph-thread")).to_be_visible()
    assert "forgotten" not in await page.content()


async def test_on_discord_nothing_shows_who_talks_to_whom(bot, open_report):  # noqa: F811
    bot.platform.name, room = "discord", "discord:1"
    await bot.join(room)
    talk = [said(1, MIRA, "lunch?"), said(2, KOFI, "yes, at noon", "1")]
    await bot.submit(*(replace(each, room=room) for each in talk))
    page = await open_report(room)
    await page.locator("nav").get_by_text("People").click()
    await page.locator("#measure-choices").get_by_text("All").click()
    await expect(page.locator("#members thead")).to_contain_text("Score")
    await expect(page.locator("#people")).not_to_contain_text("PageRank")
    await expect(page.locator("#graph, #graph-thread")).to_have_count(0)
