"""`/config`: show, set and reset the room's settings, or a Discord server's defaults."""

import re
from collections.abc import Mapping
from dataclasses import replace
from datetime import timedelta

from bot.commands import thresholds
from bot.commands.call import Call, Effect, Spec, Who
from bot.service.safeguards import log_setting
from bot.service.schedule import DIGESTS
from bot.settings.room import SETTINGS, find_setting, validate
from bot.views.text import bold, code, italic, line
from engine.errors import UserError
from engine.views import Paragraph, View
from storage import digests, rooms
from storage.erasure_log import Erasure, Setting
from storage.rooms import Room

_RESET = "reset"
_SERVER = "server"
# Only right after the key, since a value may hold such signs of its own.
_ASSIGNMENT = re.compile(rf"^((?:{_SERVER}\s+)?\w+)\s*=", re.I)


def _parse(argument: str) -> tuple[bool, list[str]]:
    """Whether the call is about the server's defaults, and its other words."""
    words = _ASSIGNMENT.sub(r"\1 ", argument).split()
    shared = bool(words) and words[0].lower() == _SERVER
    return shared, words[shared:]


async def _config(call: Call) -> View:
    shared, words = _parse(call.command.argument)
    if shared and call.room.group == call.room.id:
        raise UserError(f"This room is not part of a server; leave out the word {_SERVER}.")
    if not words:
        return await _overview(call, _seen_from(call.room, shared))
    if words[0].lower() == _RESET and len(words) == 2:
        words.reverse()
    key, value = words[0].lower(), " ".join(words[1:])
    setting = find_setting(key)
    if not value:
        current = _describe(call, _seen_from(call.room, shared), key)
        return View(
            (
                current,
                line(f"It can be {setting.allowed}."),
                *await thresholds.comparison(call, key),
            )
        )
    if key in call.context.policy.forced_in(call.room):
        raise UserError(f"The bot's operator has fixed {key} for this platform.")
    return await _set(call, key, None if value.lower() == _RESET else validate(key, value), shared)


def _seen_from(room: Room, shared: bool) -> Room:
    return replace(room, settings={}) if shared else room


async def _set(call: Call, key: str, value: str | None, shared: bool) -> View:
    session, room = call.session, call.room
    scope = room.group if shared else room.id
    before = await rooms.within(session, scope)
    if shared:
        await rooms.save_group_settings(session, room, _with(room.group_settings, key, value))
    else:
        for each in before:  # with the rooms that this one was moved from
            await rooms.save_settings(session, each, _with(each.settings, key, value))
    await log_setting(call.context.eraser, session, Setting(scope, key, value, shared))
    after = await rooms.within(session, scope)
    for old, new in zip(before, after, strict=True):
        await _take_effect(call, old, new)
    if key == "digest" and not shared:
        await digests.send_to(session, room, call.command.lane)
    call.context.schedule.wake(DIGESTS)
    here = next(each for each in after if each.key == room.key)
    changed = _seen_from(here, shared)
    lines = [_describe(call, changed, key)]
    if key == "link_threshold" and await call.context.regrouper.step(session, here):
        lines.append(
            line("I am regrouping the threads, which takes a moment in a room this large.")
        )
    if key in thresholds.STEPS:
        lines.append(line(code(f"{call.prefix}config {key}"), " shows what that means here."))
    if key == "linker" and not call.context.policy.settings(changed).has_default_linker:
        lines.append(line("It links new messages. ", thresholds.ONLY_THE_DEFAULT_SUGGESTS))
    if key == "digest" and shared:
        start = code(f"{call.prefix}start")
        lines.append(line("It applies in the channels where an admin has sent ", start, "."))
    if key == "consent" and value == "opt-in":
        optin, forget = code(f"{call.prefix}optin"), code(f"{call.prefix}forget room")
        lines.append(line("I now read only members who send ", optin, "."))
        lines.append(line("Earlier messages stay until they expire, or until ", forget, "."))
    return View(tuple(lines))


def _with(settings: Mapping[str, str], key: str, value: str | None) -> dict[str, str]:
    others = {name: text for name, text in settings.items() if name != key}
    return others if value is None else others | {key: value}


async def _take_effect(call: Call, old: Room, new: Room) -> None:
    """Bring what is stored in line with the room's new settings."""
    policy, now = call.context.policy, call.context.clock()
    was, settings = policy.settings(old), policy.settings(new)
    if was.link_threshold != settings.link_threshold:
        await call.context.regrouper.start(call.session, new)
    if was.retention_days != settings.retention_days:
        # Logged as an erasure, since a backup holds the old setting and would keep these messages.
        cutoff = max(policy.cutoff(old, now), policy.cutoff(new, now))
        expired = Erasure(new.id, (new.id,), through=cutoff - timedelta(microseconds=1))
        await call.context.eraser.erase(call.session, expired)


async def _overview(call: Call, room: Room) -> View:
    change, reset = (
        code(f"{call.prefix}config KEY VALUE"),
        code(f"{call.prefix}config KEY {_RESET}"),
    )
    lines = [
        line(bold("Settings")),
        *(_describe(call, room, key) for key in SETTINGS),
        line(change, " changes one, and ", reset, " restores its default."),
    ]
    if room.group != room.id:
        lines.append(
            line(code(f"{call.prefix}config {_SERVER} KEY VALUE"), " sets every channel's.")
        )
    return View((*lines, *await thresholds.summary(call)))


def _describe(call: Call, room: Room, key: str) -> Paragraph:
    policy = call.context.policy
    origins = {
        "fixed by the operator": policy.forced_in(room),
        "set here": room.settings,
        "the server's default": room.group_settings,
    }
    origin = next((name for name, chosen in origins.items() if key in chosen), "default")
    value = getattr(policy.settings(room), key)
    return line(code(key), " = ", bold(str(value)), f" ({origin}): ", italic(SETTINGS[key].meaning))


def _complete(typed: str) -> list[str]:
    typed = typed.lower().lstrip()
    if typed.startswith(f"{_SERVER} "):
        return [f"{_SERVER} {rest}" for rest in _complete(typed.removeprefix(_SERVER))]
    key, _, value = typed.partition(" ")
    if key not in SETTINGS:
        return [name for name in SETTINGS if name.startswith(key)]
    values = [*SETTINGS[key].examples(), _RESET]
    return [f"{key} {each}" for each in values if value.strip() in each.lower()]


CONFIG = Spec(
    "config",
    "Show or change this room's settings",
    _config,
    argument="[KEY [VALUE]]",
    who=Who.ADMIN,
    effect=Effect.CHANGES,
    complete=_complete,
    # Trying thresholds takes a moment, for which it must not hold up the writers.
    only_shows=lambda argument: len(_parse(argument)[1]) < 2,
)
