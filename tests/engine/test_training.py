from random import Random

import numpy as np
import pytest

pytest.importorskip("torch", reason="needs torch, which `make test-all` installs")

import torch

from engine.links.chat import link_chat
from engine.links.linker import Linker
from engine.links.model import LinkModel, load_model
from engine.links.review.extraction import describe
from engine.links.review.network import rescore
from engine.messages import Message
from engine.training import reply_button, review_network, rewriting, turns
from engine.training.examples import gather
from engine.training.lessons import Lesson, from_labels
from engine.training.linker import train_linker
from engine.training.network import Network
from engine.training.poslan import Poslan, padded_tokens
from engine.training.review import train_review
from engine.training.review_examples import as_window
from engine.training.visits import by_visits
from tests.engine.chats import TEXTS, chat, random_chat


def two_back_lesson(size=60):
    """Each message answers the one before last, which no untrained model would guess."""
    messages = chat(*(f"user{n % 5}: user{(n - 2) % 5}: {TEXTS[n % 3]}" for n in range(size)))
    return from_labels(messages, {str(n): [str(n - 2 if n > 1 else n)] for n in range(size)})


def test_the_compiled_lstm_equals_torchs(model):
    torch.manual_seed(0)
    poslan, texts = Poslan(), [text for text in TEXTS if text]
    served = LinkModel(model.tokens, poslan.export(), model.network)
    vectors = served.encode(chat(*(f"a: {text}" for text in texts)))["post"]
    expected = poslan(*padded_tokens(model.tokens, texts)).detach().numpy()
    np.testing.assert_allclose(vectors, expected, atol=1e-3)


def test_the_compiled_network_equals_torchs(model):
    torch.manual_seed(0)
    network = Network().eval()
    with torch.no_grad():
        for weight in network.parameters():
            weight *= 1.5  # spreads the probabilities, so that a difference shows
    served = LinkModel(model.tokens, model.poslan, network.export())
    messages = random_chat(90, 4)
    messages.append(Message("last", messages[-1].time, "Mira", "Mira", "is the disk there?"))
    examples = gather(served, [Lesson(messages, {"last": {"last": 1.0}})])
    ((batch, _, _),) = examples.batches(1)
    expected = network(batch)[1].exp()[0, 1:].sort(descending=True).values[:10]
    chances = [p for _, p in Linker(served).link(messages)[-1].candidates]
    assert chances == pytest.approx(expected.tolist(), rel=0.01, abs=2e-4)


def test_training_learns_repeats_with_its_seed_and_saves(model, tmp_path):
    lessons = [two_back_lesson()] * 12
    trained, again = (train_linker(model.tokens, lessons, epochs=10, seed=7) for _ in range(2))
    assert trained.version == again.version
    trained.save(tmp_path / "weights.safetensors")
    loaded = load_model(weights=tmp_path / "weights.safetensors")
    links = Linker(loaded).link(lessons[0].messages)
    assert sum(link.parent == str(n - 2) for n, link in enumerate(links)) > 50


def test_a_part_left_out_has_no_weight():
    whole, ablated = (np.abs(Network(w).export().second).sum(1) for w in ((), ("kernels",)))
    assert ((whole == 0).sum(), (ablated == 0).sum()) == (0, 15)


def test_rewriting_removes_addresses_and_keeps_parents_earlier():
    lesson, natives, addresses = two_back_lesson(), 0, 0
    for seed in range(20):
        messages, answers = rewriting.as_messenger(lesson, Random(seed))
        places = {message.id: at for at, message in enumerate(messages)}
        for message in messages:
            (parent,) = answers[message.id]
            assert places[parent] <= places[message.id]
            assert message.reply_to in (None, parent)
            natives += message.reply_to is not None
            addresses += message.text.startswith(("user", "@user"))
    assert natives > 50
    assert 0 < addresses < 20 * 60 / 4


def test_a_turns_lines_become_one_message_that_keeps_their_answers(monkeypatch):
    monkeypatch.setattr(turns, "JOINED_SHARES", (1,))
    messages = chat("mira: kofi: it fails", "ines: hi", "mira: kofi: at boot", "kofi: since when?")
    lesson = from_labels(messages, {"0": ["0"], "1": ["1"], "2": ["0"], "3": ["2"]})
    joined = turns.with_long_messages(lesson, {"mira", "ines", "kofi"}, Random(0))
    assert [m.text for m in joined.messages] == ["kofi: it fails. at boot", "hi", "since when?"]
    assert joined.answers == {"0": {"0": 1}, "1": {"1": 1}, "3": {"0": 1}}


def test_visits_lose_no_message_and_put_no_reply_before_its_parent():
    lesson = two_back_lesson()
    threads = [lesson.messages[0::2], lesson.messages[1::2]]
    for seed in range(10):
        timed = by_visits(threads, lesson, Random(seed))
        assert [m.time for m in timed] == sorted(m.time for m in timed)
        for parity, thread in enumerate(threads):
            assert [m.id for m in timed if int(m.id) % 2 == parity] == [m.id for m in thread]


def test_the_compiled_review_equals_torchs(model):
    torch.manual_seed(0)
    network, messages = review_network.ReviewNetwork().eval(), random_chat(130, 4)
    rows = model.encode(messages)
    Linker(model).link_encoded(messages, rows)
    features = describe(rows[40:])  # so that some candidates lie outside the window
    window = as_window(features, [np.zeros(90)] * 3)
    with torch.no_grad():
        for weight in network.parameters():
            weight *= 2  # spreads the probabilities, so that a difference shows
        expected = network(window).exp()
    chances = rescore(features, network.export())
    np.testing.assert_allclose(chances, expected[0, :90], atol=0.005)


def test_the_review_learns_where_to_cut_repeats_with_its_seed_and_saves(model, tmp_path):
    """Here a subject opens with each question, although two people talk on without a pause."""
    texts = ["is it there?", "it is there", "thanks", "good"]
    messages = chat(*(f"user{n % 2}: {texts[n % 4]}" for n in range(60)), gap=5)
    lesson = from_labels(messages, {str(n): [str(n - 1 if n % 4 else n)] for n in range(60)})
    short, again = (train_review(model, [lesson], [lesson], 3, seed=7) for _ in range(2))
    assert short.version == again.version
    train_review(model, [], [lesson] * 60, 20, seed=7).save(tmp_path / "weights.safetensors")
    loaded = load_model(weights=tmp_path / "weights.safetensors")

    def openers(model):
        return [int(m.id) for m, link in link_chat(model, messages) if link.parent is None]

    assert openers(loaded) == list(range(0, 60, 4)) != openers(model)


def test_gitter_mentions_turn_into_native_replies_to_the_labelled_parent():
    messages = chat(*(f"user{n % 5}: @user{(n - 2) % 5} see a@b.org" for n in range(60)))
    lesson, natives = Lesson(messages, two_back_lesson().answers), 0
    for seed in range(10):
        rewritten = reply_button.with_reply_button(lesson, Random(seed)).messages
        assert [m.time for m in rewritten] == sorted(m.time for m in rewritten)
        for message in (m for m in rewritten if m.reply_to):
            assert message.reply_to == lesson.parent(message.id)
            assert message.text in ("see a@b.org", "")
            natives += 1
    assert 100 < natives < 500
