"""Which language the bot speaks."""

from dataclasses import replace
from itertools import cycle, islice

import pytest

from adapters.commands import as_command
from engine.events import Deleted, Edited
from engine.text.detection import language_of
from tests.bot.rig import ROOM, text
from tests.pseudo_language import pseudo

SAID = {
    "en": "Does anyone know why the printer in the workshop has stopped working again?",
    "el": "Ξέρει κανείς γιατί ο εκτυπωτής στο εργαστήριο σταμάτησε να δουλεύει πάλι;",
    "ru": "Кто-нибудь знает, почему принтер в мастерской опять перестал работать?",
    "uk": "Хтось знає, чому принтер у майстерні знову перестав працювати?",
    "es": "¿Alguien sabe por qué la impresora del taller ha dejado de funcionar otra vez?",
    "pt": "Alguém sabe por que a impressora da oficina parou de funcionar de novo?",
    "de": "Weiß jemand, warum der Drucker in der Werkstatt schon wieder nicht funktioniert?",
    "fr": "Quelqu'un sait pourquoi l'imprimante de l'atelier ne fonctionne plus ?",
    "pl": "Czy ktoś wie, dlaczego drukarka w warsztacie znowu przestała działać?",
    "sk": "Vie niekto, prečo tlačiareň v dielni opäť prestala fungovať?",
}


async def talk(bot, count, *languages):
    said = islice(cycle(languages), count)
    await bot.submit(*(bot.message("ben", SAID[language]) for language in said))


async def spoken(bot, command="/privacy", own=""):
    """The language of the answer, to a member whose own language is `own`."""
    await bot.wait(minutes=6)
    post = await bot.answer_to(replace(as_command(bot.message("ben", command)), language=own))
    assert (post.view.language == "en") == ("α" not in text(post))
    return post.view.language


@pytest.mark.parametrize("language", SAID)
def test_a_few_sentences_tell_the_language(language):
    assert language_of([SAID[language]] * 4, "it") == language


def test_code_links_and_one_long_paste_do_not_count_as_talk():
    code = "```\nif the printer is not ready then wait for it and try again later\n```"
    noise = [code, "https://example.org/why-the-printer-has-stopped", "\x00\x85 🙂"] * 20
    assert language_of([*noise, SAID["en"] * 50]) == ""
    assert language_of([*noise, SAID["en"] * 50, *[SAID["ru"]] * 4]) == "ru"


async def test_a_mixed_room_keeps_its_language_until_another_clearly_leads(greek, bot):
    assert await spoken(bot) == "en"
    await talk(bot, 6, greek)
    assert await spoken(bot) == greek
    await talk(bot, 244, "en", "en", "en", greek, greek)
    await bot.start()
    assert await spoken(bot) == greek
    await talk(bot, 250, "en")
    assert await spoken(bot) == "en"


async def test_the_platforms_guess_holds_until_the_messages_tell(greek, bot):
    await bot.join("chat:new", language="el-GR")
    assert pseudo("sorts this chat") in text(bot.platform.notices()[-1])
    await bot.join(language="el-GR")
    await bot.chain("ok", "hi", "test")
    assert await spoken(bot) == greek
    await talk(bot, 3, "sk")
    await bot.join(language="el-GR")
    assert await spoken(bot) == "en"


async def test_an_admin_can_fix_the_language(greek, bot):
    await talk(bot, 6, "en")
    assert "auto, en or el" in text(await bot.ask("ada", "/config language xx"))
    assert pseudo("set here") in text(await bot.ask("ada", "/config language EL"))
    assert await spoken(bot) == greek
    assert "default" in text(await bot.ask("ada", "/config language reset"))


async def test_only_a_private_answer_is_in_the_members_own_language(greek, bot):
    await talk(bot, 6, "en")
    assert await spoken(bot, "/catchup", own="el") == greek
    assert await spoken(bot, "/threads", own="el") == "en"
    await bot.ask("ada", "/config language el")
    assert await spoken(bot, "/catchup", own="en-US") == "en"
    assert await spoken(bot, "/catchup", own="sk") == greek


async def test_a_post_is_redacted_in_the_language_that_it_was_made_in(greek, bot):
    first, _ = await bot.chain("the kiln is too hot", "open a window")
    await bot.ask("ada", "/config language el")
    await bot.ask("ben", "/thread 1")
    await bot.ask("ada", "/config language en")
    await bot.start()
    await bot.submit(Edited(ROOM, first, bot.clock.now, "ben", "never mind " * 40))
    assert pseudo("#1 (edited)") in text(bot.platform.redactions[-1])


async def test_an_erased_message_does_not_take_the_bots_own_words_with_it(greek, bot):
    await bot.ask("ada", f"/config language {greek}")
    _, second = await bot.chain("the kiln is too hot", f"{pseudo('which thread?')} Τρί")
    before = text(await bot.ask("ben", "/thread 1")).splitlines()
    await bot.submit(Deleted(ROOM, (second,)))
    assert text(bot.platform.redactions[-1]).splitlines() == before[:-1]
