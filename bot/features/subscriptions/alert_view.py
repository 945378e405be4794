"""How an alert of waiting questions reads."""

from collections.abc import Sequence
from datetime import datetime

from bot.core.commands.room_names import in_room
from bot.core.views.text import bold, code, italic, line, name_of, number_of, quote_of
from bot.features.subscriptions.posts import room_line
from engine.i18n import _, duration, ngettext, nstyled, pgettext
from engine.views import Button, View
from storage.messages import Stored
from storage.rooms import Room

_LENGTH = 240  # enough for a helper to tell whether they can answer


def alert_view(
    room: Room, questions: Sequence[Stored], more: int, last: bool, now: datetime, prefix: str
) -> View:
    """`more` questions wait besides these. `last` says that it reaches the day's cap."""
    heading = ngettext(
        "{count} question is waiting for an answer",
        "{count} questions are waiting for an answer",
        len(questions) + more,
    )
    lines = [room_line(room), line(bold(heading))]
    for each in questions:
        age, name = duration(now - each.message.time), bold(name_of(each.message))
        words = quote_of(each.message, _LENGTH)
        lines.append(line(number_of(each), " ", name, f" · {age}: ", *words))
    if more:
        command = code(f"{prefix}unanswered")
        rest = nstyled(
            "{count} more in {command}", "{count} more in {command}", more, command=command
        )
        lines.append(line(rest))
    if last:
        lines.append(
            line(italic(_("That is a lot of alerts for one day, so the next ones will wait.")))
        )
    dismiss = " ".join(["dismiss", *(str(each.number) for each in questions)])
    # Translators: stops the alerts of these questions. At most 24 characters.
    label = pgettext("button", "Dismiss")
    return View(tuple(lines), (Button(label, dismiss, in_room(dismiss, room)),))
