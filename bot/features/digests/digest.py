"""`/digest`: the digest of the time up to now."""

from datetime import timedelta

from bot.core.commands.call import Call, Spec
from bot.core.views.reader import with_withheld
from bot.core.views.text import say
from bot.features.digests.composing import compose
from bot.settings.calendar import Calendar
from engine.errors import UserError
from engine.i18n import N_, _, ngettext
from engine.views import View

LONGEST = timedelta(days=31)


async def _digest(call: Call) -> View:
    chosen = call.settings.digest
    length = timedelta(days=7) if chosen == "off" else Calendar.parse(chosen).length
    if call.command.argument:
        length = call.period(call.command.argument)[1]
    if length > LONGEST:
        raise UserError(
            ngettext(
                "A digest covers at most {count} day.",
                "A digest covers at most {count} days.",
                LONGEST.days,
            )
        )
    reader = await call.reader()
    # A platform's clock may run a little ahead of ours.
    end = max(call.core.clock(), call.command.time) + timedelta.resolution
    view = await compose(call.core, reader, end - length, end, 1, asked=True)
    if view is None and (withheld := await reader.withheld(end - length, end)):
        return with_withheld(say(_("I may show no message from that time.")), withheld)
    return view or say(_("There is nothing to sum up: I have no messages from that time."))


DIGEST = Spec(
    "digest",
    N_("Sum up the last week or day"),
    _digest,
    argument="[7d]",
    hint=N_("Send it alone, or with a period such as 12h, 2d or 4w."),
)
