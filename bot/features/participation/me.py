"""`/me`: a member's own part in the room's talk."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import timedelta

from adapters.catalog import traits_of
from bot.core.analysis import analyse
from bot.core.commands.call import Call, Spec
from bot.core.compute import allow_model_work
from bot.core.views.paging import button
from bot.core.views.reader import Reader, with_withheld
from bot.core.views.text import say
from bot.features.answers.questions import questions_among
from bot.features.digests.briefing import as_placed
from bot.features.participation.overview import overview
from engine.answers.questions import Question
from engine.i18n import N_, _, number
from engine.messages import Kind
from engine.text.backlog import Urgency
from engine.topics.meanings import Meanings
from engine.views import View
from storage import digests, topics
from storage.messages import Stored

SCORES = "scores"
MOST_MESSAGES = 3_000
MOST_ENCODED = 60  # to tell the stated topics; other messages are judged by words and threads


async def _me(call: Call) -> View:
    core, reader, words = call.core, await call.reader(), call.command.argument.lower().split()
    period = " ".join(word for word in words if word != SCORES)
    # A platform's clock may run a little ahead of ours.
    end = max(core.clock(), call.command.time) + timedelta.resolution
    start = reader.cutoff
    if period:
        period, length = call.period(period)
        start = end - min(length, end - start)
    start, withheld = max(start, reader.since), await reader.withheld(start)
    chat = await digests.latest_between(call.session, call.room, start, end, MOST_MESSAGES)
    author = call.command.author
    if not any(s.message.author == author and s.message.kind is Kind.MESSAGE for s in chat):
        if withheld:
            return with_withheld(say(_("No message of yours is among those I may show.")), withheld)
        if len(chat) == MOST_MESSAGES:
            return say(
                _(
                    "I have no message of yours among the latest {count},"
                    " so there is nothing to tell yet.",
                    count=number(len(chat)),
                )
            )
        if period:
            return say(
                _("I have no message of yours from that time, so there is nothing to tell yet.")
            )
        return say(_("I have no message of yours here, so there is nothing to tell yet."))
    allow_model_work()
    asked = await questions_among(call.session, call.room, core.models.finder, chat)
    questions = [each.found for each in asked]
    if SCORES in words:
        # Translators: a button, and a heading. At most 24 characters.
        view, other = await _scores(call, reader, chat, questions), (_("Your threads"), "me")
    else:
        # Translators: a button. At most 24 characters.
        view, other = await overview(call, reader, chat, questions), (_("Scores"), f"me {SCORES}")
    switch = button(other[0], f"{other[1]} {period}".strip())
    return with_withheld(replace(view, buttons=(switch,)), withheld)


async def _scores(
    call: Call, reader: Reader, chat: Sequence[Stored], questions: Sequence[Question]
) -> View:
    core, settings, author = call.core, call.settings, call.command.author
    stated = await topics.of_room(call.session, call.room)

    def work(meanings: Meanings) -> tuple[View, set[str]]:
        from bot.features.participation.scores_view import own_feedback
        from engine.participation.feedback import give_feedback
        from engine.topics.assignment import assign_topics

        placed = as_placed(chat, settings.link_threshold)
        found = assign_topics(placed, stated, meanings, settings.topic_threshold) if stated else []
        feedback = give_feedback(
            placed,
            core.models.tagger.tag([s.message.text for s in chat]),
            questions,
            core.models.linker.tokens,
            meanings.of_phrases,
            relations=traits_of(call.room.id).shows_relations,
            stated=stated,
            assigned=[each.topic for each in found],
            weights=settings.score_weights,
        )
        assert feedback  # the caller is a member who spoke
        return own_feedback(feedback, author, reader.now, bool(stated))

    sampled = chat if stated else []
    view, used = await analyse(
        core, call.session, call.room, sampled, work, Urgency.COMMAND, MOST_ENCODED
    )
    # Handing these out is what makes the post follow their erasures and edits.
    await reader.numbered([each.number for each in chat if each.message.id in used])
    return view


ME = Spec(
    "me",
    N_("See your threads, open questions and thanked answers"),
    _me,
    # Translators: keep "scores", which is typed.
    argument=N_("[scores] [7d]"),
    # Translators: keep "scores", which is typed.
    hint=N_("Send it alone, or with the word scores, or with a period such as 12h, 2d or 4w."),
    personal=True,
)
