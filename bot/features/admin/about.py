"""`/help`, `/status` and `/start`."""

from adapters import unreadable
from bot.core import codes
from bot.core.commands.call import Call, Effect, Spec, Who
from bot.core.linking.linking import Linking
from bot.core.views.notice import notice
from bot.core.views.reader import HIDDEN, restricts_history
from bot.core.views.text import bold, code, counted, line, moment
from engine.errors import UserError
from engine.views import Paragraph, View
from storage import listing, outbox, rooms, values


async def _help(call: Call) -> View:
    asked = call.command.argument.lower().lstrip("/!")
    for spec in call.core.commands.values():
        if spec.name == asked:
            form = code(f"{call.prefix}{spec.name} {spec.argument}".strip())
            how = [line(f"Send it {spec.hint}.")] if spec.hint else []
            return View((line(form, f" {spec.summary}."), *how))
    lines = [line(bold("Unbraid"), " sorts this chat into threads.")]
    for spec in call.core.commands.values():
        who = " (admins)" if spec.who is Who.ADMIN else ""
        lines.append(line(code(call.prefix + spec.name), f" {spec.summary}{who}"))
    return View((*lines, line(code(f"{call.prefix}help link"), " explains one of them.")))


async def _status(call: Call) -> View:
    settings = call.settings
    totals = await listing.totals(call.session, call.room)
    now = call.core.clock().astimezone(settings.zone)
    oldest = f", the oldest from {moment(totals.oldest, now)}" if totals.oldest else ""
    stored = f"{counted(totals.messages, 'message')} in {counted(totals.threads, 'thread')}"
    linker = f"{settings.linker}, version {call.core.get(Linking).lanes.version(settings.linker)}"
    whose = "members who opted in" if settings.consent == "opt-in" else "all who did not opt out"
    record = await values.recall(call.session, unreadable.key_of(call.room.id))
    missed = unreadable.summary(record, now)
    return View(
        (
            line(bold("Status")),
            line(f"Stored: {stored}{oldest}."),
            *([line(f"{missed}; ", code("unbraid doctor"), " may tell why.")] if missed else []),
            line(
                f"Reading {whose}; keeping messages for {counted(settings.retention_days, 'day')}."
            ),
            line(f"Linker: {linker}, threshold {settings.link_threshold}."),
            *await _failed_posts(call),
        )
    )


async def _failed_posts(call: Call) -> list[Paragraph]:
    now = call.core.clock().astimezone(call.settings.zone)
    failures = await outbox.failures(call.session, call.room.id, now)
    if not failures:
        return []
    posts, latest = counted(len(failures), "post"), failures[-1]
    return [
        line(
            f"Failed: {posts} of mine in the last {outbox.FAILURES_KEPT.days} days."
            f" The latest ({moment(latest.time, now)}): {latest.reason}."
        )
    ]


async def _start(call: Call) -> View:
    if not call.room.admitted:
        if not call.command.argument:
            raise call.usage(f"This group needs a code. {codes.WHERE}")
        if not await codes.redeem(call.session, call.command):
            raise UserError(f"That code is wrong or used: each admits one group. {codes.WHERE}")
        await rooms.admit(call.session, call.room.group)
    await rooms.mark_announced(call.session, call.room)
    for feature in call.core.features:
        if feature.on_start:
            await feature.on_start(call)
    view = notice(call.settings, call.prefix)
    if not restricts_history(call.room, call.core.policy):
        return view
    advice = line(
        f"{HIDDEN}, so I quote here only what was said since the latest one joined. An admin can"
        " let me show everyone all that I store: ",
        code(f"{call.prefix}config history shared"),
    )
    return View((*view.paragraphs, advice))


HELP = Spec("help", "List the commands", _help, argument="[COMMAND]")
STATUS = Spec("status", "Show what is stored for this room", _status, who=Who.ADMIN)
START = Spec(
    "start",
    "Admit this group with the operator's code",
    _start,
    argument="CODE",
    who=Who.ADMIN,
    effect=Effect.CHANGES,
    admits=True,
)
