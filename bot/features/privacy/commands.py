"""`/privacy`, `/optout`, `/optin` and `/forget`. On Discord, one's own choices cover the server."""

import re
from dataclasses import replace

from adapters.catalog import traits_of
from bot.core.commands.call import Call, Effect, Spec, Who
from bot.core.consent import may_read
from bot.core.views.paging import button
from bot.core.views.text import code, line, say
from bot.features.privacy.view import privacy_view
from engine.errors import UserError
from engine.i18n import N_, _, ngettext, nstyled
from engine.views import Span, View
from storage import delivery, faq, members, messages, rooms, tombstones
from storage.erasure_log import Erasure
from storage.members import Consent
from storage.messages import Stored
from storage.rooms import FOREVER

_CONFIRM = "confirm"
_ALL = 1_000_000


async def _privacy(call: Call) -> View:
    choice = await members.find_consent(call.session, call.room.group, call.member)
    return privacy_view(call.settings, call.prefix, may_read(call.settings, choice))


async def _erase(call: Call, erasure: Erasure, named: int = 0) -> int:
    time = call.command.time
    # A call from long ago must spare what was said after it.
    erasure = replace(erasure, through=time if call.stale else None, bar_before=time)
    erased = await call.core.eraser.erase(call.session, erasure, named)
    if erasure.member == call.member:
        erased += await _erase_from_shared_account(call)
    return erased


async def _erase_from_shared_account(call: Call) -> int:
    """Formats 0001 and 0002 stored anonymous admins as one author, with signatures as names."""
    account, signature = traits_of(call.room.id).split_author(call.command.author)
    if account == call.command.author:
        return 0
    shared = await messages.latest(call.session, call.room, _ALL, author=account)
    name, room = signature or call.room.title, call.room.id
    ids = tuple(each.message.id for each in shared if each.message.name == name)
    return await call.core.eraser.erase(call.session, Erasure(room, (room,), ids=ids)) if ids else 0


async def _report(call: Call, erased: str | list[Span]) -> View:
    """What is erased from storage is gone. What is to become of the posts has yet to happen."""
    group = await rooms.within(call.session, call.room.group)
    known, lost = await delivery.count_changes(call.session, [room.id for room in group])
    lines = [line(erased)]
    if known:
        lines.append(
            line(
                ngettext(
                    "I will change or remove {count} earlier post of mine,"
                    " and retry if that fails.",
                    "I will change or remove {count} earlier posts of mine,"
                    " and retry if that fails.",
                    known,
                )
            )
        )
    if lost:
        warning = ngettext(
            "I lost track of {count} post of mine; if one still shows, ask an admin to delete it.",
            "I lost track of {count} posts of mine; if one still shows, ask an admin to delete it.",
            lost,
        )
        lines.append(line(warning))
    return View(tuple(lines))


async def _optout(call: Call) -> View:
    if re.fullmatch(r"@\S+", call.command.argument) and not call.stale:
        # It is meant for someone else, and erasing the caller's own messages cannot be undone.
        raise UserError(
            _(
                "Only you can opt yourself out: send {command} alone for that.",
                command=f"{call.prefix}optout",
            )
        )
    erasure = Erasure(call.room.group, member=call.member, opted_out=call.command.time)
    choice = await members.find_consent(call.session, call.room.group, call.member)
    if choice is None or choice.time <= call.command.time:
        # Unless they opted in again since, what they said while this call was delayed goes too.
        call.stale = False
    erased = await _erase(call, erasure)
    done = nstyled(
        "You have opted out: I erased {count} message of yours, and read no more until {command}.",
        "You have opted out: I erased {count} messages of yours, and read no more until {command}.",
        erased,
        command=code(f"{call.prefix}optin"),
    )
    return await _report(call, done)


async def _optin(call: Call) -> View:
    group, time = call.room.group, call.command.time
    choice = await members.find_consent(call.session, group, call.member)
    if choice is None or not choice.agreed:
        if choice is not None:
            await tombstones.add_for_member(call.session, group, call.member, time)
        await members.set_consent(call.session, group, call.member, Consent(True, time))
    done = ngettext(
        "You have opted in: I read your messages from now on, and keep them for {count} day.",
        "You have opted in: I read your messages from now on, and keep them for {count} days.",
        call.settings.retention_days,
    )
    return say(done)


async def _forget(call: Call) -> View:
    words = call.command.argument.split()
    confirmed = bool(words) and words[-1].lower() == _CONFIRM
    words = words[:-1] if confirmed else words
    first = words[0].lower() if words else ""
    if first == "room" and len(words) == 1:
        return await _forget_room(call, confirmed)
    if first == "member" or first.startswith("@") or (words and _mentioned(call)):
        return await _forget_member(call, words[1:] if first == "member" else words, confirmed)
    if confirmed or len(words) > 1:
        raise call.usage()
    if words or call.command.target is not None:
        return await _forget_one(call, await _named(call, words))
    erased = await _erase(call, Erasure(call.room.group, member=call.member))
    done = nstyled(
        "I erased {count} message of yours. To stop me reading new ones too, send {command}.",
        "I erased {count} messages of yours. To stop me reading new ones too, send {command}.",
        erased,
        command=code(f"{call.prefix}optout"),
    )
    return await _report(call, done)


def _mentioned(call: Call) -> str | None:
    # A reply can mention the author whom it answers, without the caller having typed a name.
    mentions = call.command.mentions
    return mentions[0] if len(mentions) == 1 and call.command.target is None else None


async def _named(call: Call, words: list[str]) -> Stored:
    which = call.which(words[0]) if words else call.command.target
    if which is None:
        raise call.usage()
    return await call.find(which)


async def _forget_one(call: Call, stored: Stored) -> View:
    call.require_author(stored)
    room = call.room.id
    await call.core.eraser.erase(call.session, Erasure(room, (room,), ids=(stored.message.id,)))
    return await _report(call, _("I erased message #{number}.", number=stored.number))


async def _forget_member(call: Call, words: list[str], confirmed: bool) -> View:
    _require_admin(call)
    if words and (words[0].startswith("@") or _mentioned(call)):
        sample = await _latest_of(call, " ".join(words))
    else:
        sample = await _named(call, words)
    if not confirmed:
        question = _(
            "Erase every message of the author of #{number} in this room?", number=sample.number
        )
        return _ask(question, f"forget member {sample.number}")
    member = call.session.cipher.hash(sample.message.author)
    erased = await _erase(call, Erasure(call.room.id, member=member), sample.number)
    done = ngettext(
        "I erased {count} message of the author of #{number}.",
        "I erased {count} messages of the author of #{number}.",
        erased,
        number=sample.number,
    )
    return await _report(call, done)


async def _latest_of(call: Call, name: str) -> Stored:
    # A Matrix id starts with @, and in a file the name is the id.
    for author in filter(None, (_mentioned(call), name, name.removeprefix("@"))):
        if found := await messages.latest(call.session, call.room, 1, author=author):
            return found[0]
    raise UserError(
        _(
            "I cannot find them; send {command} as a reply to them.",
            command=f"{call.prefix}forget member",
        )
    )


async def _forget_room(call: Call, confirmed: bool) -> View:
    _require_admin(call)
    if not confirmed:
        return _ask(
            _("Erase every message that I have from this room, and its FAQ?"), "forget room"
        )
    # A call from long ago must spare the entries that were added after it.
    entries = await faq.ids(call.session, call.room, call.command.time if call.stale else FOREVER)
    await call.core.eraser.remove_faq(call.session, call.room, entries)
    erased = await _erase(call, Erasure(call.room.id))
    done = ngettext(
        "I erased this room's {count} message.", "I erased this room's {count} messages.", erased
    )
    return await _report(call, done)


def _require_admin(call: Call) -> None:
    if not call.admin:
        raise UserError(
            _(
                "Only an admin can do that; {command} erases your own messages.",
                command=f"{call.prefix}forget",
            )
        )


def _ask(question: str, command: str) -> View:
    warning = _("This cannot be undone, and nothing happens until you confirm.")
    # Translators: a button. At most 24 characters.
    return View((line(f"{question} {warning}"),), (button(_("Erase"), f"{command} {_CONFIRM}"),))


PRIVACY = Spec(
    "privacy", N_("Read what is stored, and how to erase it"), _privacy, reads_links=False
)
OPTOUT = Spec(
    "optout",
    N_("Erase your messages and stop being read"),
    _optout,
    effect=Effect.ERASES,
    consent=False,
)
OPTIN = Spec(
    "optin",
    N_("Have your messages read"),
    _optin,
    effect=Effect.CHANGES,
    consent=True,
    reads_links=False,
)
FORGET = Spec(
    "forget",
    N_("Erase your messages, or the one that you name"),
    _forget,
    # Translators: keep "member" and "room", which are typed.
    argument=N_("[NUMBER or LINK | member NUMBER | room]"),
    # Translators: keep "member" and "room", which are typed.
    hint=N_(
        "Send it alone for all of yours; as a reply or with a number for one;"
        " admins: member NUMBER, room."
    ),
    who=Who.AUTHOR,
    effect=Effect.ERASES,
)
