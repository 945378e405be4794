import pytest

from engine.summaries.model import load_brief_model
from engine.topics.discovery import assign_discovered, discover_topics
from engine.topics.filler import is_vague, subject_scores
from engine.topics.meanings import Meanings
from engine.topics.russian import as_heading
from tests.engine.topics.talk import talk

LINK = "https://example.org/wiki/page"
BREAD = [
    ["Zebulon, why is my sourdough so flat?", f"feed the sourdough first {LINK}", "ok", "will do"],
    ["Can sourdough be frozen, Zebulon?", f"sourdough freezes well {LINK}", "good to know"],
]
RADIO = [
    ["Which antenna reaches furthest?", "a taller antenna, Zebulon", "thanks"],
    ["Our antennas fell off in the storm", "bolt the antennas down", "lol", "yes"],
]
STRAYS = [["Who has lost a green scarf?", "me"], ["The lift is stuck", "again?"], ["hi"]]


@pytest.fixture(scope="module")
def briefer(model):
    return load_brief_model(model.tokens)


def chat(*threads):
    lines = []
    for thread in threads:
        first = len(lines)
        for n, text in enumerate(thread):
            lines.append((text, first if n else None, ("Mira", "Zebulon")[n % 2]))
    return talk(*lines)


def test_a_topic_holds_the_threads_that_use_its_name_and_no_others(meanings, briefer):
    assigned = assign_discovered(chat(*BREAD, *RADIO, *STRAYS), meanings, briefer)
    names = [each.topic and each.topic.removesuffix("s") for each in assigned]
    assert names == ["sourdough"] * 7 + ["antenna"] * 5 + [None, "antenna"] + [None] * 5


def test_a_long_thread_counts_only_while_it_keeps_to_the_subject(meanings, briefer):
    wandering = RADIO[0] * 6 + ["so", "yes"] + ["it may rain", "so they say"] * 10
    [topic] = discover_topics(chat(wandering, RADIO[1]), meanings, briefer)
    assert topic.name == "antenna" and not any("rain" in each.text for each in topic.messages)


def test_a_name_is_the_whole_phrase_and_in_russian_the_nominative(meanings, briefer):
    threads = [
        ["кто занимался нагрузочным тестированием?", "для нагрузочного тестирования нужен стенд"],
        ["мы говорили о нагрузочном тестировании", "да", "нагрузочного тестирования не будет"],
    ]
    [topic] = discover_topics(chat(*threads), meanings, briefer)
    assert topic.name == "нагрузочное тестирование" and topic.sources
    assert as_heading(["запускать"]) is None
    assert as_heading(["Сергея"]) is None
    assert as_heading(["сервере", "приложений"]) == "сервер приложений"


@pytest.mark.parametrize(
    "lines",
    [
        ["chyba trzeba zrobić", "pewnie, trzeba zrobić", "chyba niestety, pewnie"],
        ["ensuite je trouve", "ouais, ensuite faut vérifier", "ouais je trouve"],
        ["check the file", "I will check the file and watch", "watch that file"],
        ["hi", "lol", ""],
    ],
)
def test_filler_and_vague_words_name_no_topic_however_often_they_come(meanings, briefer, lines):
    assert discover_topics(chat(lines, lines, lines), meanings, briefer) == []


def test_filler_is_known_in_languages_that_have_no_examples(meanings):
    subjects = meanings.of_phrases(["przeglądarka", "imprimante", "Drucker", "certificado"])
    filler = meanings.of_phrases(["zrobić", "ensuite", "vielleicht", "conseguir"])
    assert subject_scores(filler, meanings).max() < 0 < subject_scores(subjects, meanings).min()
    assert is_vague(meanings.of_phrases(["файл", "принтер"]), meanings).tolist() == [True, False]


def test_no_message_is_encoded(encoder, briefer):
    asked = []
    meanings = Meanings(encoder, encode_messages=asked.extend)
    assert discover_topics(chat(*BREAD), meanings, briefer) and not asked
    assert discover_topics([], meanings, briefer) == []
