"""`/me`: a member's own part in the room's talk."""

from datetime import timedelta

from adapters.catalog import traits_of
from bot.core.analysis import analyse
from bot.core.commands.call import Call, Spec
from bot.core.views.reader import with_withheld
from bot.core.views.text import say
from bot.features.answers.questions import questions_among
from engine.links.threads import Placed
from engine.messages import Kind
from engine.text.backlog import Urgency
from engine.topics.meanings import Meanings
from engine.views import View
from storage import digests, topics

MOST_MESSAGES = 3_000
MOST_ENCODED = 60  # to tell the stated topics; other messages are judged by words and threads


async def _me(call: Call) -> View:
    core, settings, reader = call.core, call.settings, await call.reader()
    # A platform's clock may run a little ahead of ours.
    end = max(core.clock(), call.command.time) + timedelta.resolution
    start = reader.cutoff
    if call.command.argument:
        start = end - min(call.period(call.command.argument)[1], end - start)
    start, withheld = max(start, reader.since), await reader.withheld(start)
    chat = await digests.latest_between(call.session, call.room, start, end, MOST_MESSAGES)
    author = call.command.author
    if not any(s.message.author == author and s.message.kind is Kind.MESSAGE for s in chat):
        if withheld:
            return with_withheld(say("No message of yours is among those I may show."), withheld)
        among = f"among the latest {MOST_MESSAGES:,}" if len(chat) == MOST_MESSAGES else "here"
        when = " from that time" if call.command.argument else ""
        return say(f"I have no message of yours {among}{when}, so there is nothing to tell yet.")
    asked = await questions_among(call.session, call.room, core.models.finder, chat)
    stated = await topics.of_room(call.session, call.room)

    def work(meanings: Meanings) -> tuple[View, set[str]]:
        from bot.features.participation.view import own_feedback
        from engine.participation.feedback import give_feedback
        from engine.topics.assignment import assign_topics

        placed = [
            Placed(s.message, s.link.at(settings.link_threshold), str(s.thread)) for s in chat
        ]
        found = assign_topics(placed, stated, meanings, settings.topic_threshold) if stated else []
        feedback = give_feedback(
            placed,
            core.models.tagger.tag([s.message.text for s in chat]),
            [each.found for each in asked],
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
    return with_withheld(view, withheld)


ME = Spec(
    "me",
    "See your own part in the talk here",
    _me,
    argument="[7d]",
    hint="alone, or with a period such as 12h, 2d or 4w",
    personal=True,
)
