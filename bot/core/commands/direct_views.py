"""What the bot says in a direct chat before it knows the room. Only `choice` names any."""

from collections.abc import Iterable, Sequence

from adapters.commands import DIRECT_ACTION
from bot.core.commands.call import Spec
from bot.core.commands.room_names import in_room
from bot.core.views.text import bold, code, line, one_line, say
from engine.i18n import _, styled
from engine.text.clipping import clip
from engine.views import Button, Paragraph, View
from storage.rooms import Room

MOST_OFFERED = 20
_TITLE_LENGTH = 60
_ACTION_BYTES = 64


def welcome(specs: Iterable[Spec], prefix: str) -> View:
    opening = styled(
        "{name} sorts group chats into threads. Here you can ask in private about a group that we"
        " are both in:",
        name=bold("Unbraid"),
    )
    commands = (
        line(code(f"{prefix}{spec.name} {_(spec.argument)}".strip()), f" {_(spec.summary)}")
        for spec in specs
        if spec.works_directly
    )
    return View((line(opening), *commands, _how_to_name(prefix + "catchup")))


def choice(rooms: Sequence[Room], name: str, argument: str, prefix: str) -> View:
    """Buttons, or the commands to type where an argument is too long for a button."""
    offered = sorted(rooms[:MOST_OFFERED], key=lambda room: room.title.casefold())
    commands = [in_room(f"{name} {one_line(argument)}", room) for room in offered]
    buttons = tuple(
        Button(title_of(room), DIRECT_ACTION + command, command)
        for room, command in zip(offered, commands, strict=True)
    )
    lines = [line(_("Which room do you mean?"))]
    if len(rooms) > MOST_OFFERED:
        lines.append(_how_to_name(prefix + name))
    if all(len(button.action.encode()) <= _ACTION_BYTES for button in buttons):
        return View(tuple(lines), buttons)
    return View((*lines, *(line(f"{b.label}: ", code(prefix + b.command)) for b in buttons)))


def title_of(room: Room) -> str:
    return clip(one_line(room.title), _TITLE_LENGTH) or f"#{room.key}"


def no_room(command: str) -> View:
    """One answer for every cause, so that it does not tell which rooms the bot is in."""
    return say(
        styled(
            "I found no such room that you may read now. If we share one, send {command} there.",
            command=code(command),
        )
    )


def only_in_groups(command: str) -> View:
    return say(styled("{command} does nothing here: send it in the group.", command=code(command)))


def too_many() -> View:
    return say(_("That is a lot of commands; please wait a minute."))


def _how_to_name(command: str) -> Paragraph:
    # Translators: stands for a word of a room's name, after "in:".
    example = code(f"{command} in:{_('NAME')}")
    return line(styled("To pick a room, add a word of its name: {example}", example=example))
