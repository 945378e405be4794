import pytest
from hypothesis import given
from hypothesis import strategies as st

from engine.spoilers import conceal, mark
from engine.summaries.cues import is_news, settles
from engine.summaries.passages import completed, trimmed, with_question
from engine.summaries.thread_words import read_words
from engine.summaries.title_starts import clause_starts
from engine.summaries.titles import TITLE_CHARACTERS, title_of
from tests.engine.topics.talk import messages


def test_a_title_skips_small_talk_and_keeps_the_members_words(briefer):
    thread = messages(
        "hi all",
        "Already 2 days",
        ("Hello everyone, why does my laser cutter scorch plywood?", None, "u0"),
        "Clean the lens, a dirty one makes the laser scorch",
    )
    title = title_of(thread, briefer)
    assert (title.message.id, title.text) == ("2", "why does my laser cutter scorch plywood?")


@pytest.mark.parametrize(
    ("said", "kept"),
    [
        ("Hey @mira, the kiln trips the fuse", "the kiln trips the fuse"),
        ("Mira: the kiln trips the fuse https://example.org/a @omar", "the kiln trips the fuse"),
        ("Kiln: it trips the fuse", "Kiln: it trips the fuse"),
        ("Коллеги добрый вечер, подскажите, почему падает тест?", "почему падает тест?"),
        ("Ahojte, aká anténa je najlepšia?", "aká anténa je najlepšia?"),
        ("Камрады, доброе утро) Тест падает", "Тест падает"),
        ("Printer, hello world example fails", "Printer, hello world example fails"),
        ("Hi-fi speakers hum", "Hi-fi speakers hum"),
        ("Can someone help me please? The kiln trips the fuse", "The kiln trips the fuse"),
        ("Может кто-то сталкивался, нужна помощь. Тест падает", "Тест падает"),
        ("Mám otázku: aká anténa je najlepšia?", "aká anténa je najlepšia?"),
        ("I need help with the kiln, it trips", "I need help with the kiln, it trips"),
        ("Can someone help me?", "Can someone help me?"),
        ("Nice glaze, what is it?", "Nice glaze, what is it?"),
    ],
)
def test_greetings_and_addresses_are_trimmed(said, kept):
    assert trimmed(said, {"mira"}) == kept


def test_an_announcement_is_titled_by_its_news_and_not_by_its_details(briefer):
    notes = "Version 2.1 is out!\n\nThe laser settings page lists laser power for each plywood."
    assert title_of(messages(notes, "nice, laser power at last"), briefer).text == notes[:19]
    page = "https://example.org/kiln/releases/tag/v2.1?from=chat"
    assert title_of(messages(page, "nice one, installing"), briefer).text == page[8:-10]
    assert title_of(messages(f"New release: {page}"), briefer).text == page[8:-10]


def test_a_lead_in_takes_none_of_a_titles_room(briefer):
    asked = (
        "why does the big laser cutter scorch the edges of thin birch plywood at every speed now?"
    )
    assert title_of(messages(f"Hello everyone so {asked}"), briefer).text == asked


def test_a_title_comes_from_the_end_of_a_long_preamble(briefer):
    said = (
        "Sorry to bother you all, I am quite new here and this is probably a silly thing to ask. "
        "I did read the manual twice. How do I replace the thermocouple of the small kiln?"
    )
    title = title_of(messages(said, "The thermocouple unscrews from the kiln's back"), briefer)
    assert title.text == "How do I replace the thermocouple of the small kiln?"


def test_a_title_never_starts_after_the_doubt_that_it_needs(briefer):
    words = read_words(
        messages("I do not think so because the kiln is new, but ask Ines"), briefer.tokens
    )
    assert list(words.columns.text[clause_starts(words)]) == ["I", "ask"]


def test_a_title_may_start_at_a_question_word_that_asks(briefer):
    said = "Does anyone know how to load the kiln? That's why it cracked"
    words = read_words(messages(said), briefer.tokens)
    assert list(words.columns.text[clause_starts(words)]) == ["Does", "how", "That's"]


@pytest.mark.parametrize(
    "text", ["激光切割机为什么烧焦胶合板？" * 20, "x" * 5000, "kiln " * 2000, "a " * 900]
)
def test_a_text_without_breaks_is_cut_to_fit(briefer, text):
    title = title_of(messages(text), briefer).text
    assert 0 < len(title) <= TITLE_CHARACTERS and title.removesuffix("…") in text


def test_a_thread_without_prose_still_has_a_title(briefer):
    assert title_of(messages("", " "), briefer).text == "(no text)"
    assert title_of(messages("", "👍"), briefer).text == "👍"


def test_a_spoiler_stays_out_of_the_title(briefer):
    text, _ = conceal(f"In the last episode {mark('the butler')} poisons the duke")
    assert (
        title_of(messages(text), briefer).text == "In the last episode [spoiler] poisons the duke"
    )


@pytest.mark.parametrize(
    ("text", "news"),
    [
        ("Firmware 1.4.2 has been released", True),
        ("Warning: the side door no longer locks", True),
        ("Вышла новая версия прошивки", True),
        ("Is version 1.4.2 released yet?", False),
        ("Ping me when 1.4.2 is out", False),
        ("I get a warning from the compiler", False),
        ("Warning: mysqli_connect(): access denied in /srv/db.php", False),
        ("My mailbox was hacked last week", False),
        ("I found a serious vulnerability in the door controller", True),
        ("I'm going to the meetup on Friday", False),
        ("The meetup is on Friday at seven", True),
        ("From now on, adverts go in the market channel", True),
        ("From now on I will use the jig", False),
        ("Увага: завтра майстерня зачинена", True),
    ],
)
def test_news_is_stated_and_not_asked_for(text, news):
    assert is_news(text) is news


def test_a_hope_settles_nothing():
    assert settles("It turned out to be the fuse")
    assert not settles("It hasn't been fixed")
    assert not settles("I hope it is fixed soon")


WORDS = st.sampled_from(
    ["laser", "lens,", "plywood.", "why?", "hi,", "\n", "```", "> ", "@x", "İ", "好。", "u0:", ":)"]
)


@given(st.lists(st.lists(WORDS, max_size=60).map(" ".join), min_size=1, max_size=5))
def test_every_title_stands_in_its_source(briefer, texts):
    thread = messages(*texts)
    message, title, _ = title_of(thread, briefer)
    assert 0 < len(title) <= TITLE_CHARACTERS
    assert title == "(no text)" or title.removesuffix("…") in " ".join(message.text.split())


def test_a_cut_title_is_completed_with_its_sentence_and_its_question():
    said = "Hi! The kiln trips the fuse at about 600 degrees. Is the element worn? I am away now."
    assert completed("Mira: the fuse is gone", "the fuse is gone", 60) == "the fuse is gone"
    assert completed(said, "The kiln trips the…", 60) == said[4:49]
    assert completed(said, "The kiln trips the…", 70) == said[4:70]
    assert completed(said, "Is the element worn?", 70) == said[4:70]
    assert completed(said, "Is the element worn?", 30) == "Is the element worn?"


@pytest.mark.parametrize(
    ("rest", "shown"),
    [
        ("\n\nWhich fuse suits a kiln element?", " Which fuse suits a kiln element?"),
        (f" {'It is old. ' * 2}\n\nWhich fuse suits a kiln?", " … Which fuse suits a kiln?"),
        ("\n\nAny ideas?", ""),
        ("\n\nAlso, who has the lathe key today?", ""),
        ("\n\n> Which fuse suits a kiln element?", ""),
    ],
)
def test_a_title_in_full_skips_to_what_its_message_asks(rest, shown):
    title = "The kiln trips the fuse."
    assert with_question(title + rest, title, 60) == title + shown
