"""Stores and links a batch of messages from any number of rooms, in one transaction."""

from collections import defaultdict
from collections.abc import Awaitable, Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import datetime

from adapters.catalog import traits_of
from adapters.roots import Roots
from bot.core import admission
from bot.core.consent import may_read
from bot.core.core import STALE_AFTER, Core
from bot.core.language import follow_language
from bot.core.linking import promoted
from bot.core.linking.lanes import LaneBatch, LaneKey
from bot.core.linking.linking import Linking
from bot.core.node import ATTEMPTS
from bot.settings.policy import Policy
from bot.settings.room import RoomSettings
from engine.messages import Link, Message
from storage import members, messages, reviews, rooms, threads, tombstones
from storage.database import StorageUnavailable
from storage.messages import Arrival, Place, address
from storage.rooms import Room
from storage.session import Session

MAX_TEXT = 65_536  # no platform carries more
MAX_NAME = 256

LinkLanes = Callable[[Session, Mapping[LaneKey, LaneBatch]], Awaitable[dict[LaneKey, list[Link]]]]


@dataclass(slots=True)
class _Incoming:
    room: Room
    settings: RoomSettings
    message: Message
    kept: bool = True


def storable(text: str, limit: int = MAX_TEXT) -> str:
    """Cut to the limit, and without the halves of surrogate pairs that JSON can spell."""
    return text[:limit].encode(errors="replace").decode()


async def take_messages(core: Core, batch: Sequence[Message], attempt: int = 1) -> None:
    """Raises only if storage is unavailable. A message that keeps failing by itself is given up."""
    try:
        arrivals = await _commit(core, batch)
    except StorageUnavailable:
        raise
    except Exception as error:
        if half := len(batch) // 2:
            await take_messages(core, batch[:half])
            await take_messages(core, batch[half:])
        elif attempt < ATTEMPTS:
            await take_messages(core, batch, attempt + 1)
        else:
            await core.node.give_up(batch[0], error)
    else:
        for component in core.components:
            component.on_messages(arrivals)


async def _commit(core: Core, batch: Sequence[Message]) -> list[Arrival]:
    incoming: list[_Incoming] = []
    linking = core.get(Linking)
    try:
        async with core.database.write(*(message.room for message in batch)) as session:
            incoming = await admitted(session, core.policy, core.clock(), batch)
            arrivals = await store(session, linking.link, linking.lanes.version, incoming)
            announced = await _announce(core, session, arrivals)
    except BaseException:
        # The linkers are ahead of the database now. No other writer has used them yet, since
        # nothing was awaited after the write lock was released.
        linking.forget({each.room.key for each in incoming})
        raise
    for room_id in announced:
        core.courier.wake(room_id)
    return arrivals


async def admitted(
    session: Session, policy: Policy, now: datetime, batch: Sequence[Message]
) -> list[_Incoming]:
    known = {
        room.id: (room, policy.settings(room), policy.cutoff(room, now))
        for room in await rooms.named(session, {message.room for message in batch})
        if room.admitted
    }
    incoming = []
    for message in batch:
        if message.room in known:
            room, settings, cutoff = known[message.room]
            if message.time >= cutoff:
                text, name = storable(message.text), storable(message.name, MAX_NAME)
                if message.spoilers or (text, name) != (message.text, message.name):
                    spoilers = tuple(map(storable, message.spoilers))
                    message = replace(message, text=text, name=name, spoilers=spoilers)
                incoming.append(_Incoming(room, settings, message))
    return incoming


async def store(
    session: Session,
    linking: LinkLanes,
    version: Callable[[str], str],
    incoming: list[_Incoming],
    live: bool = True,
) -> list[Arrival]:
    named = {
        address(each.room, name)
        for each in incoming
        for name in (each.message.id, each.message.reply_to, each.message.lane or None)
        if name is not None
    }
    places = await messages.places(session, named)
    incoming = _new_ones(incoming, places)
    if not incoming:
        return []
    await _join_to_roots(session, incoming, places, live)
    await _mark_unread(session, incoming)
    roots = await promoted.roots_for(session, [(each.room, each.message) for each in incoming])
    found = await _link(session, linking, incoming)
    links = [
        promoted.continuing(each.message, link, root, each.settings.link_threshold)
        for each, link, root in zip(incoming, found, roots, strict=True)
    ]
    parents = {
        address(each.room, link.parent)
        for each, link in zip(incoming, links, strict=True)
        if link.parent is not None
    }
    places |= await messages.places(session, parents - named)
    arrivals = _place(incoming, links, places)
    by_linker = defaultdict(list)
    for each, arrival, root in zip(incoming, arrivals, roots, strict=True):
        # Only the default linker is reviewed, and a review could split a promoted thread.
        reviewed = each.settings.linker == "default" and root is None
        by_linker[each.settings.linker, reviewed].append(arrival)
    for (linker, reviewed), linked in by_linker.items():
        positions: list[int | None] = [None] * len(linked)
        if reviewed:
            positions = await reviews.give_positions(session, linked, live)
        await messages.add(session, linked, version(linker), live, positions)
    await threads.grow(session, arrivals)
    await follow_language(session, arrivals)
    return arrivals


def _new_ones(incoming: list[_Incoming], places: Mapping[str, Place]) -> list[_Incoming]:
    """Drop repeats, and replies to anything but the lane's root or its earlier messages or gaps."""
    lanes = {name: place.lane for name, place in places.items()}
    new = []
    for each in incoming:
        message = each.message
        if (name := address(each.room, message.id)) in lanes:
            continue
        if (parent := message.reply_to) is not None:
            allowed = (message.lane, "") if parent == message.lane else (message.lane,)
            if lanes.get(address(each.room, parent)) not in allowed:
                each.message = replace(message, reply_to=None)
        lanes[name] = message.lane
        new.append(each)
    return new


async def _join_to_roots(
    session: Session, incoming: list[_Incoming], places: Mapping[str, Place], live: bool
) -> None:
    in_main_flow = {name for name, place in places.items() if not place.lane}
    roots: dict[int, Roots] = defaultdict(Roots)
    for each in incoming:
        room, lane, opened = each.room, each.message.lane, roots[each.room.key].opened
        if not lane:
            in_main_flow.add(address(room, each.message.id))
        elif address(room, lane) in in_main_flow and traits_of(room.id).lanes_have_roots:
            # An import can add messages from before those that are stored.
            until = None if live else each.message.time
            if lane not in opened and await threads.is_opened(session, room, lane, until):
                opened.add(lane)
            each.message = roots[room.key].joined(each.message, root_is_known=True)


async def _mark_unread(session: Session, incoming: list[_Incoming]) -> None:
    authors = [(each.room.group, session.cipher.hash(each.message.author)) for each in incoming]
    choices = await members.find_consents(session, authors)
    for each, author in zip(incoming, authors, strict=True):
        if (
            each.message.admin
            and author not in choices
            and (shared := await _shared_optout(session, each))
        ):
            choices[author] = shared
    refused = await tombstones.refuse(session, [(each.room, each.message) for each in incoming])
    for each, author, erased in zip(incoming, authors, refused, strict=True):
        each.kept = not erased and may_read(each.settings, choices.get(author), each.message.time)


async def _shared_optout(session: Session, each: _Incoming) -> members.Consent | None:
    """An opt-out stored by format 0001 or 0002, which saw all anonymous admins as one member."""
    account = traits_of(each.room.id).account_of(each.message.author)
    if account == each.message.author:
        return None
    choice = await members.find_consent(session, each.room.group, session.cipher.hash(account))
    return None if choice is None or choice.agreed else choice


async def _link(session: Session, linking: LinkLanes, incoming: list[_Incoming]) -> list[Link]:
    batches: dict[LaneKey, LaneBatch] = {}
    for each in incoming:
        if each.kept:
            room, lane = each.room, each.message.lane
            empty = LaneBatch(room, lane, each.settings.linker, [])
            batches.setdefault((room.key, lane), empty).messages.append(each.message)
    links = {key: iter(found) for key, found in (await linking(session, batches)).items()}
    return [
        next(links[each.room.key, each.message.lane]) if each.kept else Link.unguessed(each.message)
        for each in incoming
    ]


def _place(incoming: list[_Incoming], links: list[Link], places: dict[str, Place]) -> list[Arrival]:
    numbers: dict[int, int] = {}
    arrivals = []
    for each, link in zip(incoming, links, strict=True):
        room, message = each.room, each.message
        number = numbers[room.key] = numbers.get(room.key, room.last_number) + 1
        parent = None if link.parent is None else places[address(room, link.parent)]
        joins = link.at(each.settings.link_threshold).parent is not None
        place = Place(number, parent.thread if parent and joins else number, message.lane)
        places[address(room, message.id)] = place
        parent_number = parent.number if parent else None
        arrivals.append(Arrival(room, place, parent_number, message, link, each.kept))
    return arrivals


async def _announce(core: Core, session: Session, arrivals: list[Arrival]) -> list[str]:
    """A server's other channels get the notice when someone next speaks in them."""
    fresh = core.clock() - STALE_AFTER
    due = {
        arrival.room.id: arrival
        for arrival in arrivals
        if not arrival.room.announced and arrival.message.time >= fresh
    }
    for arrival in due.values():
        await admission.announce(core, session, arrival.room, arrival.message.lane)
    return list(due)
