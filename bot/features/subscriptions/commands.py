"""`/subscribe`, `/unsubscribe` and `/dismiss`."""

from dataclasses import replace
from datetime import timedelta

from bot.core.commands.call import UNKNOWN_MESSAGE, Call, Effect, Spec
from bot.core.views.text import code, line, say
from bot.features.subscriptions.alerts import ALERTS_PER_DAY
from bot.features.subscriptions.deliveries import Deliveries
from bot.features.subscriptions.digests import calendar_of
from engine.errors import UserError
from engine.i18n import N_, _, amount, listed, moment, ngettext, styled
from engine.views import Paragraph, View
from storage import messages, subscriptions
from storage.erasure_log import Unsubscribed
from storage.subscriptions import Feed, Subscription

USUAL_WAIT = timedelta(hours=4)
LONGEST_WAIT = timedelta(days=7)
MOST_DISMISSED = 20  # in one call
_UNITS = {"day": timedelta(days=1), "hour": timedelta(hours=1), "minute": timedelta(minutes=1)}


def _feed(call: Call, word: str) -> Feed:
    """A word names a feed in the singular and in the plural."""
    for feed in Feed:
        if word.lower().removesuffix("s") == feed.removesuffix("s"):
            return feed
    raise call.usage()


async def _own(call: Call) -> dict[Feed, Subscription]:
    found = await subscriptions.in_room(call.session, call.room.key, call.member)
    return {each.feed: each for each in found}


async def _subscribe(call: Call) -> View:
    own = await _own(call)
    if not call.command.argument:
        return View(tuple(_describe(call, own[f]) if f in own else _offer(call, f) for f in Feed))
    word, *period = call.command.argument.split(maxsplit=1)
    feed, wait = _feed(call, word), timedelta()
    if feed is Feed.QUESTIONS:
        wait = call.period(period[0])[1] if period else USUAL_WAIT
    elif period:
        raise call.usage()
    if wait > LONGEST_WAIT:
        raise UserError(_("The period can be at most {period}.", period=_exactly(LONGEST_WAIT)))
    command, now = call.command, call.core.clock()
    wanted = Subscription(
        call.room.key, call.member, feed, command.author, now, command.language, wait
    )
    if known := own.get(feed):
        # Asking again loses nothing that is due, and does not lift the day's cap.
        since = known.since if known.wait == wait else now
        wanted = replace(wanted, since=since, alerted=known.alerted)
    await subscriptions.save(call.session, wanted)
    call.core.get(Deliveries).look_after_commit(call.session, call.room.key)
    lines = [_describe(call, wanted)]
    if feed is Feed.QUESTIONS:
        older = code(f"{call.prefix}unanswered")
        lines.append(line(styled("{command} lists those that are waiting already.", command=older)))
    return View(tuple(lines))


def _describe(call: Call, subscription: Subscription) -> Paragraph:
    if subscription.feed is Feed.DIGEST:
        now = call.core.clock().astimezone(call.settings.zone)
        due = calendar_of(call.settings).next_after(now, call.settings.zone)
        what = _(
            "You get this room's digest privately, unless little was said. The next is due:"
            " {time}.",
            time=f"{moment(due, now)} {call.settings.timezone}",
        )
    else:
        what = ngettext(
            "I tell you privately when a question here has waited {period}, at most {count} time"
            " a day.",
            "I tell you privately when a question here has waited {period}, at most {count} times"
            " a day.",
            ALERTS_PER_DAY,
            period=_exactly(subscription.wait),
        )
    stop = code(f"{call.prefix}unsubscribe {subscription.feed}")
    return line(what, " ", styled("{command} stops these.", command=stop))


def _offer(call: Call, feed: Feed) -> Paragraph:
    command = code(f"{call.prefix}subscribe {feed}")
    if feed is Feed.DIGEST:
        return line(styled("{command} sends you this room's digest privately.", command=command))
    return line(
        styled(
            "{command} tells you privately when a question has waited {period}, or a period that"
            " you add, such as {example}.",
            command=command,
            period=_exactly(USUAL_WAIT),
            example=code("30m"),
        )
    )


def _exactly(wait: timedelta) -> str:
    return next(amount(wait // size, unit) for unit, size in _UNITS.items() if not wait % size)


async def _unsubscribe(call: Call) -> View:
    asked = [_feed(call, call.command.argument)] if call.command.argument else list(Feed)
    ended = sorted((await _own(call)).keys() & asked)
    for feed in ended:
        await subscriptions.end(call.session, call.room.id, call.member, feed)
        await call.core.eraser.record(call.session, Unsubscribed(call.room.id, call.member, feed))
    if not ended:
        yours = code(f"{call.prefix}subscribe")
        return say(
            styled("You have no such subscription here; {command} shows yours.", command=yours)
        )
    texts = {
        Feed.DIGEST: _("You no longer get this room's digest."),
        Feed.QUESTIONS: _("You no longer get alerts of this room's questions."),
    }
    return View(tuple(line(texts[feed]) for feed in ended))


async def _dismiss(call: Call) -> View:
    words = call.command.argument.replace(",", " ").split()
    if not 1 <= len(words) <= MOST_DISMISSED:
        raise call.usage()
    if Feed.QUESTIONS not in await _own(call):
        raise UserError(
            _("You get no alerts of this room's questions, so there is nothing to dismiss.")
        )
    # One question of an alert may have been erased since, and the others still count.
    found = [await messages.find(call.session, call.room, call.which(word)) for word in words]
    if not (numbers := sorted({each.number for each in found if each})):
        raise UserError(_(UNKNOWN_MESSAGE))
    await subscriptions.mark_told(call.session, call.room.key, call.member, numbers, dismissed=True)
    done = ngettext(
        "Dismissed {questions}: I will tell you no more of that thread.",
        "Dismissed {questions}: I will tell you no more of those threads.",
        len(numbers),
        questions=listed([f"#{number}" for number in numbers]),
    )
    solved = code(f"{call.prefix}solved {numbers[0]}")
    close = styled(
        "The asker or an admin closes a question for everyone with {command}.", command=solved
    )
    return View((line(done), line(close)))


def _complete(typed: str) -> list[str]:
    return [feed.value for feed in Feed if feed.startswith(typed.strip().lower())]


SUBSCRIBE = Spec(
    "subscribe",
    N_("Get the digest, or alerts of waiting questions, privately"),
    _subscribe,
    argument="[digest | questions [4h]]",
    # Translators: keep "digest" and "questions", which are typed.
    hint=N_(
        "Send it with digest, or with questions and perhaps a period such as 30m or 1d. Alone, it"
        " shows your subscriptions."
    ),
    effect=Effect.CHANGES,
    personal=True,
    durable=True,
    direct=True,
    reads_links=False,
    complete=_complete,
    only_shows=lambda argument: not argument,
)
UNSUBSCRIBE = Spec(
    "unsubscribe",
    N_("End your subscriptions to this room"),
    _unsubscribe,
    argument="[digest | questions]",
    # Translators: keep "digest" and "questions", which are typed.
    hint=N_("Send it with digest or questions to end one of them, or alone to end both."),
    effect=Effect.CHANGES,
    personal=True,
    direct=True,
    reads_links=False,
    complete=_complete,
)
DISMISS = Spec(
    "dismiss",
    N_("Get no more alerts of a question and its thread"),
    _dismiss,
    argument=N_("NUMBER"),
    hint=N_("Send it with the number of each question, as the alert shows it."),
    effect=Effect.CHANGES,
    personal=True,
    direct=True,
)
