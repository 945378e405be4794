from engine.topics.discovery import CLUSTERED, SAMPLED, discover_topics
from engine.topics.meanings import Meanings
from engine.topics.russian import as_heading
from tests.engine.topics.talk import messages

LINK = "https://example.org/wiki/page"


def thread(*texts):
    return messages(*((text, None, "Zebulon") for text in texts))


def threads(*groups):
    """Ids must differ across threads."""
    flat = iter(thread(*(text for group in groups for text in group)))
    return [[next(flat) for _ in group] for group in groups]


def test_threads_are_grouped_and_named_without_stop_words_addresses_or_people(meanings):
    subjects = {
        "sourdough": "Zebulon, the sourdough starter needs {} flour before baking bread",
        "antenna": "Zebulon, the antenna cable loses {} signal near the radio mast",
    }
    groups = [
        [f"{text.format(word)} {LINK}", f"thanks Zebulon, that is about the {name} then", "yes"]
        for name, text in subjects.items()
        for word in ("white", "coarse", "extra")
    ]
    found = discover_topics(threads(*groups, ["hi"]), meanings, most=2)
    assert sorted(topic.threads for topic in found) == [[0, 1, 2], [3, 4, 5]]
    for topic in found:
        assert list(subjects)[topic.threads[0] // 3] in topic.name
        assert not {"zebulon", "the", "thanks", "example", "https"} & set(
            topic.name.lower().replace(",", "").split()
        )


def test_russian_names_are_in_the_nominative(meanings):
    texts = [
        "кто занимался нагрузочным тестированием в банке?",
        "для нагрузочного тестирования нужен стенд",
        "мы говорили о нагрузочном тестировании",
    ]
    [topic] = discover_topics(threads(texts), meanings)
    assert topic.name.startswith("нагрузочное тестирование")
    assert as_heading(["запускать"]) is None
    assert as_heading(["Сергея"]) is None
    assert as_heading(["сервере", "приложений"]) == "сервер приложений"


def test_small_talk_has_no_topics(meanings):
    assert discover_topics([], meanings) == []
    assert discover_topics(threads(["hi"], ["", "lol"]), meanings) == []


def test_a_large_room_costs_bounded_encoder_work(encoder):
    asked = []
    groups = [[f"printer toner tray model{n} jams"] * 4 for n in range(CLUSTERED + 50)]
    found = discover_topics(threads(*groups), Meanings(encoder, encode_messages=asked.extend))
    assert len(asked) == CLUSTERED * SAMPLED
    assert max(row for topic in found for row in topic.threads) >= CLUSTERED
