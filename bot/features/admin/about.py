"""`/status` and `/start`."""

from adapters import unreadable
from bot.core import codes
from bot.core.commands.call import Call, Effect, Spec, Who
from bot.core.linking.linking import Linking
from bot.core.views.notice import notice
from bot.core.views.reader import restricts_history
from bot.core.views.text import bold, code, line, message_count
from bot.settings.room import RoomSettings
from engine.errors import UserError
from engine.i18n import N_, _, amount, moment, ngettext, styled
from engine.views import Paragraph, View
from storage import delivery, listing, rooms, values


async def _status(call: Call) -> View:
    settings = call.settings
    totals = await listing.totals(call.session, call.room)
    now = call.core.clock().astimezone(settings.zone)
    stored = [
        ngettext(
            "{messages} in {count} thread",
            "{messages} in {count} threads",
            totals.threads,
            messages=message_count(totals.messages),
        )
    ]
    if totals.oldest:
        stored.append(_("the oldest from {time}", time=moment(totals.oldest, now)))
    lines = [line(bold(_("Status"))), line(_("Stored: {facts}.", facts=", ".join(stored)))]
    record = await values.recall(call.session, unreadable.key_of(call.room.id))
    if missed := unreadable.summary(record, now):
        doctor = code("unbraid doctor")
        lines.append(
            line(styled("{problem}; {doctor} may tell why.", problem=missed, doctor=doctor))
        )
    linker = _(
        # Translators: the linker is the model that infers which message answers which.
        "Linker: {name}, version {version}, threshold {threshold}.",
        name=settings.linker,
        version=call.core.get(Linking).lanes.version(settings.linker),
        threshold=settings.link_threshold,
    )
    return View((*lines, line(_reading(settings)), line(linker), *await _failed_posts(call)))


def _reading(settings: RoomSettings) -> str:
    if settings.consent == "opt-in":
        return ngettext(
            "Reading members who opted in; keeping messages for {count} day.",
            "Reading members who opted in; keeping messages for {count} days.",
            settings.retention_days,
        )
    return ngettext(
        "Reading all who did not opt out; keeping messages for {count} day.",
        "Reading all who did not opt out; keeping messages for {count} days.",
        settings.retention_days,
    )


async def _failed_posts(call: Call) -> list[Paragraph]:
    now = call.core.clock().astimezone(call.settings.zone)
    failures = await delivery.failures(call.session, call.room.id, now)
    if not failures:
        return []
    failed = ngettext(
        # Translators: {period} is such as "7 days". {reason} is from the log, and in English.
        "Failed: {count} post of mine in the last {period}. The latest ({time}): {reason}.",
        "Failed: {count} posts of mine in the last {period}. The latest ({time}): {reason}.",
        len(failures),
        period=amount(delivery.FAILURES_KEPT.days, "day"),
        time=moment(failures[-1].time, now),
        reason=failures[-1].reason,
    )
    return [line(failed)]


async def _start(call: Call) -> View:
    if not call.room.admitted:
        if not call.command.argument:
            raise call.usage(_("This group needs a code.") + " " + _(codes.WHERE))
        if not await codes.redeem(call.session, call.command):
            cause = _("That code is wrong or used: each admits one group.")
            raise UserError(f"{cause} {_(codes.WHERE)}")
        await rooms.admit(call.session, call.room.group)
    await rooms.mark_announced(call.session, call.room)
    for feature in call.core.features:
        if feature.on_start:
            await feature.on_start(call)
    view = notice(call.settings, call.prefix)
    if not restricts_history(call.room, call.core.policy):
        return view
    advice = styled(
        "This room hides its history from newcomers, so I quote here only what was said since the"
        " latest one joined. An admin can let me show everyone all that I store: {command}",
        command=code(f"{call.prefix}config history shared"),
    )
    return View((*view.paragraphs, line(advice)))


STATUS = Spec("status", N_("Show what is stored for this room"), _status, who=Who.ADMIN)
START = Spec(
    "start",
    N_("Admit this group with the operator's code"),
    _start,
    argument=N_("CODE"),
    who=Who.ADMIN,
    effect=Effect.CHANGES,
    admits=True,
)
