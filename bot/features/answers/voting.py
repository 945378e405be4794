"""`/vote`, which the buttons under a suggestion and 👍 or 👎 on it stand for."""

from bot.core.commands.call import Call, Effect, Spec, Who
from bot.core.consent import may_read
from bot.core.core import Core
from bot.core.feature import Component
from bot.core.views.text import say
from bot.features.answers.suggestion_view import suggestion_view
from bot.features.threads import corrections
from engine.errors import UserError
from engine.events import ButtonPressed, Event, Reacted
from engine.i18n import N_, _
from engine.views import PostKind, View
from storage import answers, members, messages, outbox, rooms, suggestions
from storage.messages import Stored
from storage.rooms import Room
from storage.session import Session
from storage.suggestions import Suggestion

_WORDS = {"yes": True, "no": False}
_EMOJI = {"👍": "yes", "👎": "no"}


class Reactions(Component):
    async def translate(self, event: Event) -> Event:
        return (isinstance(event, Reacted) and await _as_press(self.core, event)) or event


async def _as_press(core: Core, reaction: Reacted) -> ButtonPressed | None:
    """The press that a reaction to a suggestion amounts to."""
    word = _EMOJI.get(reaction.emoji[:1])  # without its skin tone
    if word is None or not reaction.added:
        return None
    async with core.database.read() as session:
        room = await rooms.find(session, reaction.room)
        number = await _cause_of_post(session, room, reaction.target) if room else None
    if number is None:
        return None
    now, author = core.clock(), reaction.author
    name = f"{number} {core.database.cipher.hash(author)} {word} {now.isoformat()}"
    return ButtonPressed(reaction.room, name, now, author, reaction.target, f"vote {number} {word}")


async def _cause_of_post(session: Session, room: Room, part: str) -> int | None:
    entry = await outbox.holding(session, room.id, part)
    kinds = (PostKind.LINK_SUGGESTION, PostKind.ANSWER_SUGGESTION)
    if entry is None or entry.content.post.kind not in kinds:
        return None
    cause = await messages.find(session, room, entry.content.post.caused_by or "")
    return cause.number if cause else None


async def _named(call: Call) -> tuple[Suggestion, bool]:
    *named, word = call.command.argument.split() or [""]
    target = call.command.target
    if word.lower() not in _WORDS or len(named) > 1 or not (named or target):
        raise call.usage()
    which = call.which(named[0]) if named else target or ""
    if isinstance(which, str):
        which = await _cause_of_post(call.session, call.room, which) or which
    suggestion = await suggestions.find(call.session, call.room, (await call.find(which)).number)
    if suggestion is None:
        raise UserError(_("I made no suggestion for that message."))
    return suggestion, _WORDS[word.lower()]


async def _vote(call: Call) -> View:
    suggestion, right = await _named(call)
    session, room, number = call.session, call.room, suggestion.number
    cause, is_link = await call.find(number), suggestion.kind is PostKind.LINK_SUGGESTION
    # A late answer concerns its asker as much as its author.
    question = await call.find(suggestion.target) if is_link else cause
    decides = call.command.author in (cause.message.author, question.message.author) or call.admin
    if may_read(call.settings, await members.find_consent(session, room.group, call.member)):
        await suggestions.vote(session, room, number, call.member, right, decides)
    elif not decides:
        raise UserError(
            _(
                "I keep nothing of yours here, not even a vote, until {command}.",
                command=f"{call.prefix}optin",
            )
        )
    if not decides:
        yes, no = await suggestions.count_votes(session, room, number)
        remark = _("Votes: {yes} for, {no} against.", yes=yes, no=no)
    elif is_link:
        remark = await _decide_link(call, cause, question, right)
    elif right:
        await answers.solve(session, room, number, None)
        remark = _("Marked as helpful.")
    elif suggestion.is_from_faq:
        await answers.reopen(session, room, number)
        remark = _("Marked as unhelpful: the question is still open.")
    else:
        await answers.mark_unhelpful(session, room, suggestion.target)
        await answers.reopen(session, room, number)
        remark = _("Marked as unhelpful: I will not suggest that answer again.")
    # A press rewrites the suggestion itself. A typed vote gets one line.
    if call.pressed and (right or not decides):
        view = await suggestion_view(await call.reader(), suggestion, remark, decides)
        return view or say(remark)
    return say(remark)


async def _decide_link(call: Call, answer: Stored, question: Stored, right: bool) -> str:
    """The asker judges whether it answers. Only its author or an admin can say where it belongs."""
    if call.command.author != question.message.author:
        await corrections.correct(call, answer, question if right else None)
        if right:
            return _("Confirmed.")
        return _("Unlinked: #{number} now starts its own thread.", number=answer.number)
    if right:
        await answers.solve(call.session, call.room, question.number, answer.number)
        return _("Marked as the answer.")
    await answers.reopen(call.session, call.room, question.number)
    return _("Noted: that was not the answer.")


VOTE = Spec(
    "vote",
    N_("Say whether a suggestion of mine was right"),
    _vote,
    # Translators: keep "yes" and "no", which are typed.
    argument=N_("[NUMBER] yes|no"),
    # Translators: keep "yes" and "no", which are typed.
    hint=N_("Send it with yes or no, as a reply to the suggestion or after its number."),
    who=Who.AUTHOR,
    effect=Effect.CHANGES,
)
