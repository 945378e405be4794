"""Members write Russian and the bot Greek, so any Latin word bypassed the catalogues."""

import re
from datetime import timedelta
from functools import cache

import pytest

from adapters.commands import as_command
from bot.app import COMMANDS
from bot.settings.policy import Policy
from bot.settings.room import SETTINGS, RoomSettings
from bot.translations import template
from engine.events import ButtonPressed, Deleted, Edited, MemberJoined
from engine.participation.weights import DEFAULT_WEIGHTS
from engine.views import PostKind, Style
from tests.bot.rig import ROOM, Bot
from tests.bot.suggestions.test_link_suggestions import FOUND, suggested
from tests.pseudo_language import pseudo

ADMIN, ASKER, HELPER, OTHER = "ада", "борис", "вера", "глеб"
QUESTION = "Как сбросить пароль на моём роутере?"
ANSWER = "Зажми маленькую кнопку сзади роутера на десять секунд"
TALKS = (
    ["Почему закваска не поднимает хлеб?", "Покорми закваску перед выпечкой", "спасибо, помогло"],
    ["Какая антенна ловит дальше?", "Высокая антенна даёт сигнал лучше", "ясно", "да", "хорошо"],
    ["Кто-нибудь знает, где инструкция к гончарной печи?"],
)
CALLS = """
    /topic list, /topic add хлеб: закваска и выпечка, /topic add радио, /topic add радио: антенна,
    /topic list, /topic yes хлеб, /topic remove нет, /digest, /digest 40d, /digest 2d,
    /faq add Где ключ? | У сторожа, /faq add Где ключ? | На вахте, /faq list, /faq add нет,
    /find где ключ, /faq remove 2, /faq remove 9, /find антенна, /find закваска since:3d until:1m,
    /find "нет такого", /find (, /find from:никто да, /find "антенна" # "сигнал",
    /thread 1, /thread 4 page 9, /thread 999, /threads 1m, /threads 2w, /catchup 3d, /catchup 1m,
    /unanswered 3d, /unanswered 1m, /me scores, /me 1m, /recap #1,
    /recap #1 Закваску надо покормить. Город поднял цены на парковку у вокзала. Да.,
    /link 1 9, /link 1 1, /unlink 9, /solved 2, /solved 1 undo, /title 1 Про хлеб, /promote 1,
    /subscribe digest, /subscribe questions, /config retention_days 0, /config consent opt-in,
    /privacy, /start, /config consent reset, /config linker poslan, /config linker reset,
    /forget 3, /forget member 2, /forget room
"""
WORD = re.compile(r"\b[A-Za-z_]+\b")  # without digits, unlike a period or a version
# What is typed as it stands, in any language.
TYPED = " ".join(
    [*COMMANDS, *SETTINGS, *(str(getattr(RoomSettings(), key)) for key in SETTINGS), CALLS]
)


@pytest.fixture
async def room(tmp_path, model, greek):
    bot = Bot(tmp_path, model)
    bot.platform.admins = {ADMIN}
    bot.platform.readers = {(ROOM, member) for member in (ADMIN, ASKER, HELPER, OTHER)}
    await bot.start(Policy(open=True, defaults={"language": greek}))
    await bot.join()
    yield bot
    await bot.stop()


def assert_all_translated(bot, also=""):
    allowed = {*WORD.findall(f"{TYPED} {also} Unbraid A secret title")}
    found = set()
    for post in (*bot.platform.sent, *bot.platform.redactions):
        view = post.view
        shown = [
            "".join(span.text for span in each.spans if span.style is not Style.CODE)
            for each in view.paragraphs
        ]
        shown += [button.label for button in view.buttons]
        shown += [view.image.description] if view.image else []
        found |= {text for text in shown if set(WORD.findall(text)) - allowed}
    assert not found, "\n".join(sorted(found))
    labels = {button.label for post in bot.platform.sent for button in post.view.buttons}
    assert labels <= texts_that_fit_a_button()


@cache
def texts_that_fit_a_button():
    """Those whose comment holds every translation to what a phone shows of a button."""
    return {
        pseudo(message.id)
        for message in template()
        for limit in re.findall(r"At most (\d+) characters", " ".join(message.auto_comments))
        if int(limit) <= 32
    }


async def talk(bot, days=3):
    for said in TALKS * days:
        bot.clock.now += timedelta(hours=7)
        last = None
        for n, words in enumerate(said):
            last = await bot.say((ASKER, HELPER)[n % 2], words, last)


async def ask_and_press(bot, member, command):
    """Each button of the answer is pressed, except one that confirms an erasure."""
    bot.clock.now += timedelta(minutes=6)
    before = set(bot.platform.showing)
    await bot.submit(as_command(bot.message(member, command)))
    for part in bot.platform.showing.keys() - before:
        await press_all(bot, member, part)


async def press_all(bot, member, part):
    for n, button in enumerate(bot.platform.showing[part].view.buttons):
        if not button.action.endswith("confirm"):
            name = f"{part} {member} {n}"
            await bot.submit(ButtonPressed(ROOM, name, bot.clock.now, member, part, button.action))


async def test_every_command_and_its_buttons(room):
    await ask_and_press(room, OTHER, "/threads")
    await talk(room)
    await room.say(ADMIN, "")
    erasing = ("forget", "optout")
    for name in sorted(COMMANDS, key=lambda name: name in erasing):
        for member, command in ((ASKER, "/{}"), (OTHER, "/help {}"), (ADMIN, "/{} чепуха")):
            await ask_and_press(room, member, command.format(name))
        if name not in erasing:
            await ask_and_press(room, ADMIN, f"/{name}")
    assert len(room.platform.sent) > 3 * len(COMMANDS)
    assert_all_translated(room, also=setting_values())


async def test_commands_with_arguments_and_the_settings(room):
    await talk(room)
    await room.say(ADMIN, "Антенну я поставлю завтра на крышу")
    calls = [*(f"/config {key}" for key in SETTINGS), *re.split(r",\s+(?=/)", CALLS.strip())]
    for command in calls:
        await ask_and_press(room, ADMIN, command)
    assert len(room.platform.sent) >= len(calls)
    assert any(post.view.image for post in room.platform.sent)
    assert_all_translated(room, also=setting_values())


def setting_values():
    typed = (SETTINGS[key].examples() for key in SETTINGS if key != "timezone")
    return " ".join([*(each for values in typed for each in values), *DEFAULT_WEIGHTS, "unbraid"])


async def test_what_the_bot_says_unasked_and_its_redactions(room):
    for command in ("/config answer_threshold 0.3", "/subscribe digest", "/subscribe questions"):
        await ask_and_press(room, ADMIN, command)
    asked = await room.say(ASKER, QUESTION)
    answer = await room.say(HELPER, ANSWER, asked)
    room.clock.now += timedelta(days=3)
    await room.say(OTHER, "Как мне сбросить пароль от роутера?")
    for part in list(room.platform.showing):
        for member in ("даша", ADMIN):
            await press_all(room, member, part)
    await talk(room, days=2)
    await room.wait(days=2)
    for command in ("/thread 1", "/threads 2w"):
        await ask_and_press(room, ASKER, command)
    await room.submit(Edited(ROOM, asked, room.clock.now, ASKER, "Уже неважно. " * 30))
    await room.submit(Deleted(ROOM, (answer,)))
    await room.join(hides_history=True)
    await room.submit(MemberJoined(ROOM, "новичок", room.clock.now))
    await room.wait(days=7)
    for command in ("/thread 1", "/threads", "/digest 30d", "/find роутер", "/start"):
        await ask_and_press(room, ADMIN if command == "/start" else "новичок", command)
    assert {post.kind for post in room.platform.sent} == {*PostKind} - {PostKind.LINK_SUGGESTION}
    assert room.platform.redactions
    assert_all_translated(room)


@pytest.mark.parametrize("verdict", ["Right", "Wrong"])
async def test_a_late_answer_and_the_verdict_on_it(room, verdict):
    room.platform.admins = {"ada"}
    _, post = await suggested(room)
    assert post.kind is PostKind.LINK_SUGGESTION
    assert await room.press("yuki", post, pseudo(verdict))
    assert_all_translated(room, also=f"{FOUND} Kofi")
