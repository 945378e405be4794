"""`/config`: show, set and reset the room's settings, or a Discord server's defaults."""

import re
from collections.abc import Mapping
from dataclasses import replace

from bot.core.commands.call import Call, Effect, Spec, Who
from bot.core.feature import SettingChange
from bot.core.safeguards import log_setting
from bot.core.views.text import bold, code, italic, line
from bot.settings.room import SETTINGS, TUNING, find_setting, validate
from engine.errors import UserError
from engine.i18n import N_, _, speaking, styled
from engine.views import Paragraph, View
from storage import rooms
from storage.erasure_log import Setting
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
        raise UserError(
            _("This room is not part of a server; leave out the word {word}.", word=_SERVER)
        )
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
                line(_("It can be {values}.", values=setting.allowed())),
                *await _previews(call, key),
            )
        )
    if key in call.core.policy.forced_in(call.room):
        raise UserError(_("The bot's operator has fixed {key} for this platform.", key=key))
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
    await log_setting(call.core.eraser, session, Setting(scope, key, value, shared))
    after = await rooms.within(session, scope)
    here = next(each for each in after if each.key == room.key)
    change = SettingChange(value, shared, list(zip(before, after, strict=True)), here)
    with speaking(call.language_in(here)):  # which may be what has changed
        return await _changed(call, key, change)


async def _changed(call: Call, key: str, change: SettingChange) -> View:
    lines = [_describe(call, _seen_from(change.here, change.server_wide), key)]
    for feature in call.core.features:
        if key in feature.on_change:
            lines += await feature.on_change[key](call, change)
    if any(key in feature.previews for feature in call.core.features):
        command = code(f"{call.prefix}config {key}")
        lines.append(line(styled("{command} shows what that means here.", command=command)))
    return View(tuple(lines))


async def _previews(call: Call, key: str) -> list[Paragraph]:
    previews = [each.previews[key] for each in call.core.features if key in each.previews]
    return [paragraph for preview in previews for paragraph in await preview(call)]


def _with(settings: Mapping[str, str], key: str, value: str | None) -> dict[str, str]:
    others = {name: text for name, text in settings.items() if name != key}
    return others if value is None else others | {key: value}


async def _overview(call: Call, room: Room) -> View:
    # Translators: the parts of a command that an admin replaces with a setting's name and value.
    key, value = _("KEY"), _("VALUE")
    how = styled(
        "{change} changes one, and {reset} restores its default.",
        change=code(f"{call.prefix}config {key} {value}"),
        reset=code(f"{call.prefix}config {key} {_RESET}"),
    )
    chosen = {*room.settings, *room.group_settings}
    usual = [each for each in TUNING if each not in chosen]
    lines = [
        line(bold(_("Settings"))),
        *(_describe(call, room, each) for each in SETTINGS if each not in usual),
        line(how),
    ]
    if room.group != room.id:
        command = code(f"{call.prefix}config {_SERVER} {key} {value}")
        lines.append(line(styled("{command} sets every channel's.", command=command)))
    if usual:
        settings = call.core.policy.settings(room)
        tuning = styled(
            "For tuning and research: {settings}. {command} explains one.",
            settings=", ".join(f"{each} = {getattr(settings, each)}" for each in usual),
            command=code(f"{call.prefix}config {key}"),
        )
        lines += [line(), line(tuning)]
    return View((*lines, *await _previews(call, "")))


def _describe(call: Call, room: Room, key: str) -> Paragraph:
    policy = call.core.policy
    origins = {
        # Translators: this and the next three say where a setting's value comes from.
        _("fixed by the operator"): policy.forced_in(room),
        _("set here"): room.settings,
        _("the server's default"): room.group_settings,
        _("default"): SETTINGS,
    }
    origin = next(name for name, chosen in origins.items() if key in chosen)
    value, meaning = getattr(policy.settings(room), key), _(SETTINGS[key].meaning)
    return line(code(key), " = ", bold(str(value)), f" ({origin}): ", italic(meaning))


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
    N_("Show or change this room's settings"),
    _config,
    argument=N_("[KEY [VALUE]]"),
    who=Who.ADMIN,
    effect=Effect.CHANGES,
    complete=_complete,
    # Trying thresholds takes a moment, for which it must not hold up the writers.
    only_shows=lambda argument: len(_parse(argument)[1]) < 2,
)
