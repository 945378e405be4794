from dataclasses import replace
from itertools import pairwise

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from engine.links import chat as whole_chats
from engine.links.chat import link_chat
from engine.links.linker import Linker
from engine.links.model import LinkModel
from engine.links.review.blocks import BLOCK, first_needed, first_unsettled
from engine.links.review.reviewer import Arrival, Reviewer
from engine.links.threads import place
from engine.messages import Link, Source
from tests.engine.chats import random_chat

SIZE = 5 * BLOCK + 20


def arrive(model, messages):
    linked = zip(messages, Linker(model).link(messages), strict=True)
    return [Arrival(position, *each) for position, each in enumerate(linked)]


def review(model, arrivals):
    reviewer = Reviewer(model)
    reviewer.add(arrivals)
    return reviewer.review()


@settings(max_examples=10)
@given(st.integers(0, 1000), st.sets(st.integers(0, SIZE), max_size=12), st.booleans())
def test_a_live_lane_ends_with_a_files_links_whatever_its_batches_and_restarts(
    model, seed, cuts, restarts
):
    messages = random_chat(SIZE, seed)
    arrivals, reviewer, shown = arrive(model, messages), Reviewer(model), {}
    for start, end in pairwise([0, *sorted(cuts), SIZE]):
        if restarts:
            reviewer = Reviewer(model, start)
            reviewer.add(arrivals[first_needed(start) : start])
        reviewer.add(arrivals[start:end])
        shown |= {link.id: link for link in reviewer.review()}
    assert list(shown.values()) == [link for _, link in link_chat(model, messages)]


def test_a_linkers_recent_rows_stand_in_for_encoding_again(model):
    messages, linker = random_chat(SIZE, 0), Linker(model)
    linker.link(messages[:-10])
    edited = [replace(each, text="edited") for each in messages[-30:]]
    for wanted in (messages, messages[-50:-10:2], edited, []):
        assert linker.recent.encode(model, wanted).tobytes() == model.encode(wanted).tobytes()


def test_lanes_of_a_file_are_reviewed_apart_and_come_out_in_order(model, monkeypatch):
    monkeypatch.setattr(whole_chats, "BATCH", 50)
    sizes = {"busy": SIZE, "quiet": 3}
    busy, quiet = ([replace(m, lane=lane) for m in random_chat(n, n)] for lane, n in sizes.items())
    mixed = [quiet[0], *busy[:200], *quiet[1:], *busy[200:]]
    linked = list(link_chat(model, mixed))
    assert [message for message, _ in linked] == mixed
    for lane in (busy, quiet):
        found = [link for message, link in linked if message.lane == lane[0].lane]
        assert found == review(model, arrive(model, lane))


def test_a_link_is_revised_but_settled_within_a_hundred_messages(model):
    assert max(count - 1 - first_unsettled(count) for count in range(1000)) < 100
    arrivals = arrive(model, random_chat(SIZE, 5))
    final = review(model, arrivals)
    assert any(link.parent != each.link.parent for link, each in zip(final, arrivals, strict=True))
    for count in range(100, SIZE, 31):
        settled = first_unsettled(count)
        assert review(model, arrivals[:count])[:settled] == final[:settled]


def test_native_replies_and_corrections_are_never_revised(model):
    arrivals = arrive(model, random_chat(SIZE, 6))
    for at, parent in ((70, None), (90, "88"), (300, "1")):
        arrivals[at] = arrivals[at]._replace(link=Link.given(str(at), parent, Source.CORRECTED))
    made = [each for each in arrivals if each.link.source in (Source.NATIVE, Source.CORRECTED)]
    links = review(model, arrivals)
    assert [links[each.position] for each in made] == [each.link for each in made]


def test_erased_messages_move_no_block(model):
    arrivals = arrive(model, random_chat(SIZE, 7))
    kept = arrivals[:3] + arrivals[BLOCK - 5 :]
    links = review(model, kept)
    assert [link.id for link in links] == [each.message.id for each in kept]
    assert links[-BLOCK:] == review(model, arrivals)[-BLOCK:]


def test_reviewed_links_are_well_formed(model):
    for link in review(model, arrive(model, random_chat(SIZE, 2))):
        chances = [p for _, p in link.candidates]
        assert chances == sorted(chances, reverse=True)
        assert 0 <= sum(chances) <= 1.0001
        assert 0 <= link.confidence <= 1
        assert (link.parent is None) == (link.source is Source.NONE)
        assert link.parent is None or link.parent in dict(link.candidates)


def test_a_higher_threshold_only_splits_threads(model):
    linked = list(link_chat(model, random_chat(SIZE, 8)))
    threads = [[each.thread for each in place(linked, least)] for least in (0.1, 0.3, 0.5, 0.9)]
    for coarse, fine in pairwise(threads):
        assert len(set(zip(coarse, fine, strict=True))) == len(set(fine)) > len(set(coarse))


@pytest.mark.parametrize("reviewed", [False, True])
def test_links_stay_as_on_arrival_without_hindsight_or_weights_for_it(model, reviewed):
    messages = random_chat(80, 9)
    chosen = model if reviewed else LinkModel(model.tokens, model.poslan, model.network)
    links = [link for _, link in link_chat(chosen, messages, hindsight=not reviewed)]
    assert links == Linker(model).link(messages)
