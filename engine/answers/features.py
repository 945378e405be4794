"""What the networks know of a possible question and of its possible answers.

Nothing here depends on a language: the words come in only through their roles and meanings.
"""

import heapq

import numpy as np

from engine.answers.chat import NONE, UNLIKELY, Chat, count, first, highest
from engine.answers.wording import Role
from engine.compiled import Array, Floats

BEFORE = 60  # messages of the lane that are looked back on
RECENT = 8
FOLLOWING = 26  # messages of the lane after a question, any of which may answer it
LATE = 6  # replies in its thread that come after those, or in another lane
REACTIONS = 8  # messages after an answer, in which the asker's reaction is sought
MOST_STEPS = 6  # links from an answer up to its question
Features = dict[str, Array]


def stack(features: Features) -> Floats:
    """The features side by side, along a new last axis."""
    return np.moveaxis(np.array(list(features.values()), np.float32), 0, -1)


def on_arrival(chat: Chat, asked: Array) -> Features:
    """Of each message in `asked`, from itself and what came before it.

    Inferred links are left out, since the review changes them after the message has arrived.
    """
    author, parent = chat.author[asked], chat.parent[asked]
    before = chat.before(asked, BEFORE)
    own = chat.author[before] == author[:, None]
    others = ~own & (before != NONE)
    recent = np.arange(BEFORE) < RECENT
    fresh = chat.time[asked][:, None] - chat.time[before] < 3600
    turn = np.logical_and.accumulate(own & fresh, axis=1)
    spoken_to = chat.addresses(before, author[:, None])
    speaks = (chat.given | chat.mentions)[before]
    asks = chat.role(Role.QUESTION, before)
    last_own, last_other = first(before, own), first(before, others)
    like, overlap = (
        chat.likeness(asked, before[:, :RECENT]),
        chat.overlap(asked, before[:, :RECENT]),
    )
    marked = chat.shape[:, 1][before] > 0
    return {
        **_text("text", chat, asked),
        "native_reply": chat.given[asked] & (chat.author[parent] != author),
        "native_sequel": chat.given[asked] & (chat.author[parent] == author),
        "mentions": chat.mentions[asked],
        "addresses": chat.addressed[asked].max(axis=1) >= 0,
        "pause": chat.pause(before[:, 0], asked),
        "pause_of_five": chat.pause(before[:, 4], asked),
        "own_pause": chat.pause(last_own, asked),
        "others_pause": chat.pause(last_other, asked),
        "spoken_to_pause": chat.pause(first(before, spoken_to), asked),
        "turn": count(turn),
        "turn_asks": highest(asks, turn),
        "turn_addresses": (turn & speaks).any(axis=1),
        "own_recent": count(own & recent),
        "own_fresh": count(own & fresh),
        "own_all": count(own),
        "own_asks": highest(asks, own & fresh),
        "own_asks_recent": highest(asks, own & recent),
        "own_answers": count(own & (chat.role(Role.ANSWER, before) > -2)),
        "spoken_to": count(spoken_to & recent),
        "others_ask": highest(asks, others & recent & fresh),
        **_roles("last_own", chat, last_own),
        **_roles("last_other", chat, last_other),
        "room_marks": _share(marked, others | own, 0.15),
        "own_marks": _share(marked, own, 0.15),
        "room_asks": _share(asks > -1.5, others | own, 0.08),
        "room_length": _share(chat.shape[:, 0][before], others | own, 2),
        "room_pace": _share(chat.pause(before[:, 1:], before[:, :-1]), before[:, 1:] != NONE, 5),
        "like_own": highest(like, own[:, :RECENT], 0),
        "like_others": highest(like, others[:, :RECENT], 0),
        "overlap_own": highest(overlap, own[:, :RECENT], 0),
        "overlap_others": highest(overlap, others[:, :RECENT], 0),
    }


def in_hindsight(chat: Chat, asked: Array) -> Features:
    """Of each message in `asked`, from its place in its thread and from how its author goes on."""
    return _in_thread(chat, asked) | _going_on(chat, asked)


def _in_thread(chat: Chat, asked: Array) -> Features:
    author, parent, before = chat.author[asked], chat.parent[asked], chat.before(asked, BEFORE)
    thread = chat.root[before] == chat.root[asked][:, None]
    own = chat.author[before] == author[:, None]
    others, asks = ~own, chat.role(Role.QUESTION, before)
    return {
        "link_starts": chat.starts[asked],
        "link_start_chance": chat.starts[asked] * chat.confidence[asked],
        "link_confidence": ~chat.starts[asked] * chat.confidence[asked],
        "link_own_parent": chat.author[parent] == author,
        "link_parent_asks": chat.role(Role.QUESTION, parent),
        "link_pause": chat.pause(parent, asked),
        "link_thread_own": count(thread & own),
        "link_thread_others": count(thread & others),
        "link_thread_own_asks": highest(asks, thread & own),
        "link_thread_others_ask": highest(asks, thread & others),
    }


def _going_on(chat: Chat, asked: Array) -> Features:
    after = chat.after(asked, FOLLOWING)
    own = chat.author[after] == chat.author[asked][:, None]
    others = ~own & (after != NONE)
    soon = chat.time[after] - chat.time[asked][:, None] < 3600
    turn = np.logical_and.accumulate(own & soon, axis=1)
    asks, next_own = chat.role(Role.QUESTION, after), first(after, own)
    return {
        "turn_after": count(turn),
        "turn_after_asks": highest(asks, turn),
        "own_next_asks": highest(asks[:, :3], own[:, :3]),
        "own_after": count(own & soon),
        "own_closes": highest(chat.role(Role.CLOSING, after), own),
        "own_solved": highest(chat.role(Role.SOLVED, after), own),
        "own_waits": highest(chat.role(Role.WAITING, after), own),
        "next_own_pause": chat.pause(asked, next_own),
        "next_other_pause": chat.pause(asked, first(after, others)),
        **_roles("next_own", chat, next_own),
    }


def possible_answers(chat: Chat, asked: Array) -> Array:
    """A row of places for each question: what follows it, and then its later replies."""
    following = chat.after(asked, FOLLOWING)
    late = np.full((len(asked), LATE), NONE)
    for row, (question, near) in enumerate(zip(asked.tolist(), following.tolist(), strict=True)):
        found: list[int] = []
        waiting = [(0, question)]
        while waiting and len(found) < LATE:  # the fewest steps from the question first
            steps, place = heapq.heappop(waiting)
            if steps and place not in near:
                found.append(place)
            if steps < 3:
                for child in chat.children[place]:
                    heapq.heappush(waiting, (steps + 1, child))
        late[row, : len(found)] = sorted(found)
    replies = np.hstack([following, late])
    # A member has said that these belong to another thread.
    moved = chat.corrected[replies] & (chat.root[replies] != chat.root[asked][:, None])
    return np.where(moved, NONE, replies)


def of_answers(chat: Chat, asked: Array, replies: Array) -> Features:
    """Of each of `possible_answers`, beside its question."""
    question = asked[:, None]
    asker, author = chat.author[question], chat.author[replies]
    own, parent = author == asker, chat.parent[replies]
    others = ~own & (replies != NONE)
    steps = np.zeros(replies.shape)
    above = replies
    for step in range(1, MOST_STEPS + 1):
        above = chat.parent[above]
        steps[above == question] = 1 / step
    to_asker = chat.addresses(replies, asker)
    # The asker's messages right before and after the question are parts of it.
    near = np.hstack([chat.before(asked, 3), question, chat.after(asked, 3)])
    parts = np.where(chat.author[near] == asker, near, NONE - 1)
    to_question = (parent[..., None] == parts[:, None]).any(axis=-1)
    earlier = np.tri(replies.shape[1], k=-1, dtype=bool)
    same = author[:, :, None] == author[:, None, :]
    asks, answers = chat.role(Role.QUESTION, replies), chat.role(Role.ANSWER, replies)
    after = chat.after(replies, REACTIONS)
    reacts = chat.author[after] == asker[..., None]
    reaction = first(after, reacts)
    to_author = reacts & chat.addresses(after, author[..., None])
    to_reply = reacts & (chat.parent[after] == replies[..., None])
    solved, failed = chat.role(Role.SOLVED, after), chat.role(Role.FAILED, after)
    previous = chat.before(replies, 1)[..., 0]
    goes_on = chat.author[previous] == author
    like, overlap = chat.likeness(asked, replies), chat.overlap(asked, replies)
    before = chat.before(asked, RECENT)
    return {
        **_text("reply", chat, replies),
        "distance": np.broadcast_to(np.log1p(np.arange(replies.shape[1])), replies.shape),
        "reply_pause": chat.pause(question, replies),
        "previous_pause": chat.pause(previous, replies),
        "by_asker": own,
        "to_asker": to_asker,
        "to_another": (chat.given | chat.mentions)[replies] & ~to_asker,
        "native": chat.given[replies] & (parent == question),
        "native_to_part": chat.given[replies] & to_question,
        "native_elsewhere": chat.given[replies] & (parent < question) & ~to_question,
        "like": like,
        "like_rank": like - highest(like, others, 0)[:, None],
        "like_usual": like - np.mean(like, axis=1, keepdims=True),
        "overlap": overlap,
        "overlap_rank": overlap - highest(overlap, others, 0)[:, None],
        "goes_on": goes_on,
        "goes_on_to_asker": goes_on & chat.addresses(previous, asker),
        "goes_on_to_another": goes_on & (chat.given | chat.mentions)[previous],
        "after_asker": chat.author[previous] == asker,
        "previous_asks": chat.role(Role.QUESTION, previous),
        "others_between": np.log1p(np.cumsum(others, axis=1) - others),
        "asker_between": np.log1p(np.cumsum(own, axis=1) - own),
        "author_between": count(same & earlier),
        "author_later": count(same & earlier.T),
        "author_before": count(author[..., None] == chat.author[before][:, None]),
        "author_to_asker": (same & to_asker[:, None]).any(axis=-1),
        "author_answered": highest(answers[:, None], same & earlier),
        "asker_asked_again": _so_far(asks, own),
        "asker_closed": _so_far(chat.role(Role.CLOSING, replies), own),
        "others_asked": _so_far(asks, others),
        "others_answered": _so_far(answers, others),
        "reaction_pause": chat.pause(replies, reaction),
        "reacts_at_once": reacts[..., 0],
        **_roles("reaction", chat, reaction),
        "reacts_to_author": to_author.any(axis=-1),
        "thanks_author": highest(chat.role(Role.CLOSING, after), to_author),
        "link_steps": steps,
        "link_to_question": (parent == question) * chat.confidence[replies],
        "link_to_part": to_question * chat.confidence[replies],
        "link_to_asker": chat.author[parent] == asker,
        "link_same_thread": chat.root[replies] == chat.root[question],
        "link_reply_starts": chat.starts[replies],
        "link_reacts": to_reply.any(axis=-1),
        "link_confirmed": highest(solved, to_reply, -5),
        "link_refuted": highest(failed, to_reply, -5),
    }


def _share(values: Array, chosen: Array, usual: float) -> Array:
    """The mean of the chosen values as a multiple of `usual`, which it is near when few are."""
    return np.asarray(((values * chosen).sum(axis=1) / usual + 5) / (chosen.sum(axis=1) + 5))


def _so_far(values: Array, chosen: Array) -> Array:
    """The highest chosen value before each in its row."""
    running = np.maximum.accumulate(np.where(chosen, values, UNLIKELY), axis=1)
    return np.pad(running[:, :-1], ((0, 0), (1, 0)), constant_values=UNLIKELY)


def _roles(name: str, chat: Chat, places: Array) -> Features:
    return {f"{name}_{role.name.lower()}": chat.role(role, places) for role in Role}


def _text(name: str, chat: Chat, places: Array) -> Features:
    shape = {f"{name}_shape_{n}": column[places] for n, column in enumerate(chat.shape.T)}
    marked = {f"{name}_marked": chat.shape[:, 1][places] > 0}
    return _roles(name, chat, places) | shape | marked
