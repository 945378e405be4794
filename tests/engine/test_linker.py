from dataclasses import replace
from datetime import timedelta
from itertools import pairwise

import numpy as np
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from engine.links import chat as whole_chats
from engine.links.features import empty_features
from engine.links.linker import Linker, link_lanes
from engine.links.model import LinkModel
from engine.links.settings import WINDOW
from engine.messages import Kind, Link, Source
from tests.engine.chats import chat, random_chat

SIZE = 2 * WINDOW + 50


@settings(max_examples=12)
@given(st.integers(0, 1000), st.sets(st.integers(0, SIZE), max_size=60))
def test_any_batching_gives_the_same_links(model, seed, cuts):
    messages, linker = random_chat(SIZE, seed), Linker(model)
    batches = (messages[a:b] for a, b in pairwise([0, *sorted(cuts), SIZE]))
    assert [link for batch in batches for link in linker.link(batch)] == Linker(model).link(
        messages
    )


def test_one_at_a_time_equals_a_file_so_later_messages_change_nothing(model):
    messages, linker = random_chat(SIZE, 1), Linker(model)
    live = [linker.link([message])[0] for message in messages]
    assert live == [link for _, link in whole_chats.link_chat(model, messages, hindsight=False)]


@settings(max_examples=12)
@given(st.integers(0, 1000), st.integers(0, SIZE))
def test_a_linker_rebuilt_from_history_goes_on_unchanged(model, seed, cut):
    messages = random_chat(SIZE, seed)
    links = Linker(model).link(messages)
    history = list(zip(messages[:cut], links[:cut], strict=True))[-WINDOW:]
    assert Linker(model, history).link(messages[cut:]) == links[cut:]


def test_rooms_and_lanes_do_not_touch_each_other(model, monkeypatch):
    monkeypatch.setattr(whole_chats, "BATCH", 50)
    places = [{"room": "a"}, {"room": "b"}, {"room": "b", "lane": "x"}]
    lanes = [[replace(m, **p) for m in random_chat(60, n)] for n, p in enumerate(places)]
    apart = [Linker(model).link(lane) for lane in lanes]
    assert link_lanes([(Linker(model), lane) for lane in lanes]) == apart
    mixed = [message for group in zip(*lanes, strict=True) for message in group]
    links = [link for _, link in whole_chats.link_chat(model, mixed, hindsight=False)]
    assert [links[n::3] for n in range(3)] == apart


def test_links_are_well_formed(model):
    messages = random_chat(SIZE, 2)
    for message, link in zip(messages, Linker(model).link(messages), strict=True):
        chances = [p for _, p in link.candidates]
        assert len(chances) <= 10
        assert chances == sorted(chances, reverse=True)
        assert 0 <= sum(chances) <= 1.0001
        assert all(int(candidate) < int(message.id) for candidate, _ in link.candidates)
        assert (link.parent is None) == (link.source is Source.NONE)
        assert link.parent is None or (link.parent, link.confidence) in link.candidates


ODD_WORDS = ["<s>", "</s>", "<pad>", "<unk>", "<mask>", "?", ",", " ", "\0", "Mira", "x" * 1200]
ODD_TEXTS = st.lists(st.sampled_from(ODD_WORDS) | st.text(max_size=6), max_size=5).map("".join)


@settings(max_examples=150)
@example([("?", 0, Kind.MESSAGE), ("is up north...<s>", 1, Kind.MESSAGE)])
@given(
    st.lists(
        st.tuples(ODD_TEXTS, st.integers(-(10**9), 10**9), st.sampled_from(Kind)),
        min_size=1,
        max_size=8,
    )
)
def test_no_text_or_time_makes_a_feature_infinite_or_undefined(model, lines):
    plain = chat(*(f"{'Mira' if n % 3 else 'Kofi'}: hi" for n in range(len(lines))))
    messages = [
        replace(message, text=text, time=plain[0].time + timedelta(seconds=seconds), kind=kind)
        for message, (text, seconds, kind) in zip(plain, lines, strict=True)
    ]
    features = empty_features(len(messages))
    Linker(model).link_encoded(messages, model.encode(messages), features)
    for matrix in (features.pair_matrix, features.message_matrix, features.kernels):
        assert np.isfinite(matrix).all()


def test_a_native_reply_far_outside_the_window_is_taken_as_given(model):
    messages = random_chat(SIZE, 3)
    messages[-1] = replace(messages[-1], reply_to="0")
    assert Linker(model).link(messages)[-1] == Link.given(messages[-1].id, "0", Source.NATIVE)


def test_a_correction_informs_later_links(model):
    *history, last = chat(
        "Mira: my printer is jammed, what do I do?",
        "Tomas: how do I reset my password?",
        "Ines: did you read the manual?",
        "Mira: no, not yet",
    )

    def chance_of_answering_ines(parent):
        parents = zip(history, [None, None, parent], strict=True)
        links = [(m, Link.given(m.id, p, Source.CORRECTED)) for m, p in parents]
        return dict(Linker(model, links).link([last])[0].candidates)["2"]

    assert chance_of_answering_ines("0") > chance_of_answering_ines("1")


@pytest.mark.parametrize(
    "lines",
    [
        (
            "Mira: how do I mount my usb disk?",
            "Tomas: does anyone know why firefox crashes on youtube?",
            "Ines: run sudo mount on the usb disk",
            "Kofi: firefox crashes on youtube with old drivers",
        ),
        (
            "Мира: как подключить сетевой принтер?",
            "Томас: кто знает, почему падает джеметр на отчётах?",
            "Инна: сетевой принтер подключается через настройки",
            "Коля: джеметр падает на отчётах, когда мало памяти",
        ),
        (
            "小明: 请问网络打印机怎么连接？",
            "小红: 有人知道浏览器为什么总是崩溃吗？",
            "老王: 网络打印机在设置里连接",
            "老李: 浏览器总是崩溃是因为内存不够",
        ),
    ],
)
def test_interleaved_talk_is_told_apart_by_its_wording(model, lines):
    links = Linker(model).link(chat(*lines))
    assert [link.candidates[0].id for link in links[2:]] == ["0", "1"]


def test_a_platform_mention_counts_as_an_address(model):
    messages = chat("Mira: can anyone help?", "Tomas: can anyone help?", "Ines: @m_42 go ahead")
    messages[2] = replace(messages[2], mentions=("Mira",))
    assert Linker(model).link(messages)[2].parent == "0"


def test_pruning_keeps_the_author_and_the_addressee_however_long_the_lull(model):
    others = [f"visitor{n}: hello" for n in range(100)]
    messages = chat("Mira: hi", "Tomas: hi", "Ines: hi", *others, "Mira: Ines, hello", gap=86_400)
    features = empty_features(len(messages))
    Linker(model).link_encoded(messages, model.encode(messages), features)
    kept = {len(messages) - 1 - back for back in features.distances[-1]}
    assert kept & {0, 1, 2} == {0, 2}


def test_a_lane_goes_on_from_links_that_other_weights_made(model):
    pytest.importorskip("torch", reason="needs torch, which `make test-all` installs")
    from engine.training.network import Network

    other = LinkModel(model.tokens, model.poslan, Network().export())
    asked = chat("Mira: how do I mount the usb disk?", "Kofi: lunch?", "Ines: Mira: try sudo mount")
    history = list(zip(asked, Linker(other).link(asked[:2]), strict=False))
    assert Linker(model, history).link(asked[2:])[0].parent == "0"
