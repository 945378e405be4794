from collections import Counter
from typing import NamedTuple

import pytest

from engine.acts.cues import THANKS
from engine.answers.phrases import subject_words
from engine.summaries.model import load_brief_model
from engine.text.languages import languages_of
from engine.text.numbered import NumberedTexts
from engine.text.sentences import SentenceEncoder
from engine.text.vocabulary import tokens_of
from engine.topics.discovery import discover_topics
from engine.topics.meanings import Meanings
from engine.topics.terms import is_chatter
from tests.engine.topics.talk import messages, talk


class Sample(NamedTuple):
    chat: list[str]  # about printers, with filler in every line
    name: str
    query: str
    form: str  # of the query, as the chat has it
    asking: str  # says nothing but the name
    chatter: list[str]
    thanks: str


SAMPLES = {
    "en": Sample(
        [
            "actually the printer is stuck again",
            "printers do that, actually",
            "actually my printer too",
        ],
        "printer",
        "printers",
        "printer",
        "does anyone know how to fix the printer?",
        ["good morning all", "hahaha"],
        "thanks",
    ),
    "ru": Sample(
        [
            "у меня вроде опять завис принтер",
            "с принтерами вроде так всегда",
            "вроде и у нас нет принтера",
        ],
        "принтер",
        "принтеров",
        "принтерами",
        "подскажите, кто знает, почему не работает принтер?",
        ["всем привет", "ахаха"],
        "спасибо",
    ),
    "uk": Sample(
        [
            "мабуть, це знову принтер, але що з ним",
            "для принтерів це, мабуть, так завжди",
            "мабуть, і від цього принтера також",
        ],
        "принтер",
        "принтері",
        "принтерів",
        "підкажіть, будь ласка, чому не працює принтер?",
        ["всім привіт", "доброго ранку"],
        "дякуємо",
    ),
    "es": Sample(
        [
            "pues la impresora se atasca, qué cosa",
            "las impresoras son una cosa así, pues",
            "pues hay una cosa que imprimí con la impresora",
        ],
        "impresora",
        "imprimir",
        "imprimí",
        "¿alguien sabe por qué no funciona la impresora?",
        ["hola a todos", "jajaja"],
        "gracias",
    ),
    "pt": Sample(
        [
            "cara, a impressora não tem configuração",
            "as impressoras são assim, cara",
            "cara, eu também não uso uma impressora",
        ],
        "impressora",
        "configurações",
        "configuração",
        "pessoal, alguém sabe onde tem uma impressora?",
        ["bom dia pessoal", "kkkkk"],
        "vlw",
    ),
    "de": Sample(
        [
            "eigentlich ist der Drucker wieder leer",
            "bei Druckern ist das eigentlich immer so",
            "ich habe eigentlich auch keinen Drucker",
        ],
        "Drucker",
        "drucker",
        "druckern",
        "weiß jemand, warum mein Drucker nicht funktioniert?",
        ["guten Morgen zusammen"],
        "danke",
    ),
    "fr": Sample(
        [
            "du coup l'imprimante est encore en panne",
            "les imprimantes sont comme ça, du coup",
            "du coup je ne veux pas de l'imprimante",
        ],
        "imprimante",
        "imprimantes",
        "l'imprimante",
        "quelqu'un sait comment faire avec une imprimante ?",
        ["coucou tout le monde", "mdr"],
        "merci",
    ),
    "pl": Sample(
        [
            "chyba drukarka znowu się zacina",
            "z drukarkami chyba tak już jest",
            "chyba też nie mam drukarki, ale była drukarka",
        ],
        "drukarka",
        "drukarkę",
        "drukarkami",
        "czy ktoś wie, dlaczego nie działa drukarka?",
        ["witajcie", "cześć wszystkim"],
        "dzieki",
    ),
}
each_language = pytest.mark.parametrize("language", SAMPLES)


@each_language
def test_a_room_shows_its_language(language):
    words = filter(str.isalpha, tokens_of(" ".join(SAMPLES[language].chat)))
    assert languages_of(Counter(words))[0] == language


@each_language
def test_a_search_finds_other_forms_of_a_word(model, language):
    sample = SAMPLES[language]
    vocabulary = NumberedTexts().plus(sample.chat, model.tokens).vocabulary
    found = vocabulary.same_stem(sample.query)
    assert found[vocabulary.ids[sample.form]] and found.sum() <= 4


def test_a_language_applies_only_once_the_room_speaks_it(model):
    texts = NumberedTexts().plus(["the printer is in the hall, and Druckern too"], model.tokens)
    assert not texts.vocabulary.same_stem("drucker").any()
    mixed = texts.plus(SAMPLES["de"].chat[:1], model.tokens).vocabulary
    assert mixed.same_stem("drucker")[mixed.ids["druckern"]]
    assert mixed.same_stem("printers")[mixed.ids["printer"]]


@each_language
def test_greetings_thanks_and_asking_name_no_subject(language):
    sample = SAMPLES[language]
    assert subject_words(f"{sample.asking} {sample.thanks}") == [sample.name.lower()]
    assert THANKS.search(sample.thanks)
    assert all(map(is_chatter, messages(*sample.chatter)))
    assert not any(map(is_chatter, messages(*sample.chat)))


@pytest.fixture(scope="module")
def meanings():
    return Meanings(SentenceEncoder())


@each_language
def test_a_topic_gathers_a_words_forms_under_a_name_without_filler(model, meanings, language):
    sample = SAMPLES[language]
    lines = [
        (text, first if n else None, f"member{n}")
        for first in (0, 3)
        for n, text in enumerate(sample.chat)
    ]
    [topic] = discover_topics(talk(*lines), meanings, load_brief_model(model.tokens))
    assert (topic.name, len(topic.messages)) == (sample.name, 6)
