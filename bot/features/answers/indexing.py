"""Finds the questions to index."""

from collections.abc import Iterable, Mapping, Sequence

from bot.core.compute import compute
from bot.core.core import Core
from engine.answers.features import BEFORE
from engine.answers.reuse import INDEXED, LEAST_WORDING, is_fresh_start
from engine.messages import Kind
from storage import messages
from storage.messages import Stored
from storage.rooms import Room
from storage.vectors import Key


async def new_questions(
    core: Core, stretches: Sequence[tuple[Room, Sequence[Stored]]]
) -> dict[int, list[tuple[Stored, float]]]:
    """By room key: the messages that may be real questions, with their chances.

    A cheap test of each text comes first. Only then is what came before it read.
    """
    # An edit replaces its message.
    said = {(room.key, each.number): each for room, chat in stretches for each in chat}
    said = {key: each for key, each in said.items() if each.message.kind is Kind.MESSAGE}
    found: dict[int, list[tuple[Stored, float]]] = {room.key: [] for room, _ in stretches}
    finder = core.models.finder
    chances = await compute(finder.wording_chances, [each.message.text for each in said.values()])
    worded = {key: p for key, p in zip(said, chances, strict=True) if p >= LEAST_WORDING}
    if not worded:
        return found
    rooms = {room.key: room for room, _ in stretches}
    async with core.database.read() as session:
        context = await messages.in_stretches(session, _leading_up(rooms, worded))
    chat = {(key, each.number): each for key, its in context.items() for each in its}
    chat.update((key, said[key]) for key in worded if key in chat)
    asked = [key for key in chat if key in worded]
    linked = [(each.message, each.link) for each in chat.values()]
    in_context = await compute(finder.asking_chances, linked, [chat[key].message for key in asked])
    for key, chance in zip(asked, in_context, strict=True):
        each = chat[key]
        parent = chat.get((key[0], each.parent or 0))
        # Coming after the question that it repeats, a message can pass for a question back.
        if is_fresh_start(each.link, each.message.time - parent.message.time if parent else None):
            chance = max(chance, worded[key])
        if chance >= INDEXED:
            found[key[0]].append((each, chance))
    return found


def _leading_up(rooms: Mapping[int, Room], keys: Iterable[Key]) -> list[tuple[Room, int, int]]:
    """The stretches that hold these messages and their context. Those that overlap are merged."""
    merged: list[tuple[Room, int, int]] = []
    for key, number in sorted(keys):
        first = number - BEFORE
        if merged and merged[-1][0].key == key and merged[-1][2] >= first:
            first = merged.pop()[1]
        merged.append((rooms[key], first, number))
    return merged
