"""`/topic`: an admin states the room's topics, and may label messages for them."""

from collections import Counter
from collections.abc import Awaitable, Callable
from typing import TYPE_CHECKING

from bot.core.commands.call import Call, Effect, Spec, Who
from bot.core.views.text import bold, code, italic, line, one_line, say
from bot.features.digests.topic_models import learn_topics
from engine.errors import UserError
from engine.i18n import N_, _, decimal, ngettext, styled
from engine.text.backlog import Urgency
from engine.text.clipping import clip
from engine.topics.agreement import complete_agreement
from engine.topics.topic import LEAST_LABELS, MAX_TOPICS, Topic, name_key
from engine.views import Paragraph, View
from storage import topics

if TYPE_CHECKING:
    from engine.topics.learning import Evaluation

_DESCRIPTION_LENGTH = 120


async def _add(call: Call, text: str) -> View:
    if not text:
        raise call.usage()
    if call.command.spoilers:
        raise UserError(_("A topic is shown in digests and charts, so it cannot hold a spoiler."))
    topic, known = Topic.parse(one_line(text)), await topics.of_room(call.session, call.room)
    replaced = any(name_key(each.name) == name_key(topic.name) for each in known)
    if len(known) >= MAX_TOPICS and not replaced:
        raise UserError(
            ngettext(
                "A room has at most {count} topic; remove one first.",
                "A room has at most {count} topics; remove one first.",
                MAX_TOPICS,
            )
        )
    await topics.save(call.session, call.room, topic)
    advice = (
        "" if topic.description else _("A few typical words after a colon make it sharper.") + " "
    )
    name = bold(topic.name)
    done = (
        styled("Changed the topic {name}.", name=name)
        if replaced
        else styled("Added the topic {name}.", name=name)
    )
    # Translators: "it" is a topic.
    where = styled("See it in {command}.", command=code(f"{call.prefix}digest"))
    return say(done, f" {advice}", where)


async def _remove(call: Call, name: str) -> View:
    topic = await _named(call, name)
    await topics.remove(call.session, call.room, topic)
    return say(styled("Removed the topic {name}.", name=bold(topic.name)))


async def _list(call: Call, _rest: str) -> View:
    known = await topics.of_room(call.session, call.room)
    if not known:
        how = code(f"{call.prefix}topic add " + _("NAME: description"))
        return say(
            styled(
                "No topics are set, so digests discover them. To set one: {command}", command=how
            )
        )
    judged = await learn_topics(call.core, call.session, call.room, known, Urgency.COMMAND)
    lines = [line(bold(_("Topics")))]
    for topic in known:
        described = topic.description and f": {clip(topic.description, _DESCRIPTION_LENGTH)}"
        lines.append(line("• ", bold(topic.name), described))
        if call.settings.learning != "off":
            state = f"{await _tally(call, topic)} {_in_use(judged.get(topic.name))}"
            lines.append(Paragraph((italic(state),), quote=True))
    return View(tuple(lines))


async def _label(call: Call, name: str, on: bool) -> View:
    if call.settings.learning == "off":
        raise UserError(
            _(
                "Labels train a model on this room, so they need {command}.",
                command=f"{call.prefix}config learning on",
            )
        )
    topic = await _named(call, name)
    if call.command.target is None:
        raise UserError(_("Send that as a reply to the message that you are labelling."))
    stored = await call.find(call.command.target)
    if not stored.message.text.strip():
        raise UserError(_("That message has no text to learn from."))
    await topics.label(call.session, call.room, topic, stored.number, call.member, on)
    message, label = f"#{stored.number}", bold(topic.name)
    noted = (
        styled("{message} is on {topic}.", message=message, topic=label)
        if on
        else styled("{message} is not on {topic}.", message=message, topic=label)
    )
    return say(noted, f" {await _tally(call, topic)}")


async def _tally(call: Call, topic: Topic) -> str:
    votes = [(s.number, on) for s, on in await topics.labels(call.session, call.room, topic)]
    agreed = Counter(complete_agreement(votes).values())
    disputed = len({number for number, _ in votes}) - agreed.total()
    if not disputed:
        return _("Labels: {yes} yes, {no} no.", yes=agreed[True], no=agreed[False])
    return _(
        "Labels: {yes} yes, {no} no; {disputed} left out because moderators differ.",
        yes=agreed[True],
        no=agreed[False],
        disputed=disputed,
    )


def _in_use(evaluation: "Evaluation | None") -> str:
    if evaluation is None:
        # Translators: "of each" means labels that say yes, and labels that say no.
        return _("The description is used until there are {least} of each.", least=LEAST_LABELS)
    learnt, described = decimal(evaluation.learnt_f1, 2), decimal(evaluation.described_f1, 2)
    if evaluation.learnt:
        # Translators: "their" means the labels'. F1 is a measure of accuracy.
        return _(
            "Their classifier is in use: F1 {learnt} against the description's {described}.",
            learnt=learnt,
            described=described,
        )
    return _(
        "Their classifier is not in use yet: F1 {learnt} against the description's {described}.",
        learnt=learnt,
        described=described,
    )


async def _named(call: Call, name: str) -> Topic:
    known = await topics.of_room(call.session, call.room)
    if not name:
        raise call.usage()
    for topic in known:
        if name_key(topic.name) == name_key(name):
            return topic
    raise UserError(
        _(
            "There is no topic {name}; {command} shows them.",
            name=repr(name[:40]),
            command=f"{call.prefix}topic list",
        )
    )


_ACTIONS: dict[str, Callable[[Call, str], Awaitable[View]]] = {
    "add": _add,
    "remove": _remove,
    "list": _list,
    "yes": lambda call, name: _label(call, name, on=True),
    "no": lambda call, name: _label(call, name, on=False),
}


def _split(argument: str) -> tuple[str, str]:
    action, _, rest = " ".join(argument.split()).partition(" ")
    return action.lower() or "list", rest


async def _topic(call: Call) -> View:
    action, rest = _split(call.command.argument)
    if action not in _ACTIONS:
        raise call.usage()
    return await _ACTIONS[action](call, rest)


TOPIC = Spec(
    "topic",
    N_("Set the topics that digests measure"),
    _topic,
    # Translators: keep "add|remove|list|yes|no", which is typed.
    argument=N_("add|remove|list|yes|no [NAME]"),
    # Translators: keep "add", "remove", "list", "yes" and "no", which are typed.
    hint=N_(
        "Send it with add NAME: description, remove NAME or list;"
        " or as a reply, with yes NAME or no NAME."
    ),
    who=Who.ADMIN,
    effect=Effect.CHANGES,
    only_shows=lambda argument: _split(argument)[0] == "list",
    complete=lambda typed: [name for name in _ACTIONS if name.startswith(typed.lower())],
)
