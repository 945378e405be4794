"""A digest's topics: their shares on one line, and a chart.

Nothing is compared with the period before, whose topics and scores came from other messages.
"""

from collections import defaultdict
from collections.abc import Sequence
from datetime import datetime
from typing import NamedTuple

from bot.core.analysis import analyse
from bot.core.core import Core
from bot.core.views.reader import Reader
from bot.core.views.text import bold, line, one_line, reference
from bot.features.digests.briefing import as_placed
from bot.features.digests.topic_chart import topic_chart
from bot.features.digests.topic_models import learn_topics
from engine.i18n import _, percent
from engine.messages import Kind, Message
from engine.text.backlog import Urgency
from engine.topics.assignment import assign_topics
from engine.topics.discovery import discover_topics
from engine.topics.meanings import Meanings
from engine.topics.topic import Assigned, TopicShare
from engine.views import Image, Paragraph, Span
from storage import topics
from storage.messages import Stored

SHOWN_TOPICS = 4
LEAST_MESSAGES = 20  # of a period; shares of fewer say nothing
LEAST_STATED = 0.02  # the share from which a stated topic is named
# Discovered topics must tell more than the list of threads does.
LEAST_DISCOVERED, LEAST_COVERED = 2, 0.4
# Newly encoded messages. Reading a long period takes seconds by itself, which leaves less time.
MOST_ENCODED, LEAST_ENCODED = 300, 100
# Stated topics' shares of a longer period come from this many stretches, of so many messages.
STRETCHES, STRETCH_MESSAGES = 50, 60


class TopicSection(NamedTuple):
    lines: tuple[Paragraph, ...] = ()
    image: Image | None = None


async def topic_section(
    core: Core,
    reader: Reader,
    chat: Sequence[Stored],
    start: datetime,
    end: datetime,
    urgency: Urgency,
) -> TopicSection:
    """Empty when there is nothing worth saying."""
    session, room, settings = reader.session, reader.room, core.policy.settings(reader.room)
    talk = [each for each in chat if each.message.kind is Kind.MESSAGE]
    if len(talk) < LEAST_MESSAGES:
        return TopicSection()
    stated = await topics.of_room(session, room)
    read = _sample(talk) if stated else talk
    spoken = [each.message for each in read]
    judged = await learn_topics(core, session, room, stated, urgency)
    learnt = {name: each.learnt for name, each in judged.items() if each.learnt}

    def work(meanings: Meanings) -> tuple[TopicSection, set[str]]:
        placed = as_placed(read if stated else chat, settings.link_threshold)
        if stated:
            assigned = assign_topics(placed, stated, meanings, settings.topic_threshold, learnt)
            found = _gathered(spoken, assigned)
            shown = [each for each in found if len(each.messages) >= LEAST_STATED * len(spoken)]
            shown = shown[:SHOWN_TOPICS]
            told = _stated_line(shown, _size(found), len(spoken))
        else:
            shown = discover_topics(placed, meanings, core.models.briefer)[:SHOWN_TOPICS]
            if len(shown) < LEAST_DISCOVERED or _size(shown) < LEAST_COVERED * len(spoken):
                return TopicSection(), set()
            told = _discovered_line(shown, len(spoken))
        image = topic_chart(shown, spoken, start, end, reader.now.tzinfo, len(talk) / len(read))
        return TopicSection((told,), image), {m.id for each in shown for m in each.sources}

    limit = max(LEAST_ENCODED, MOST_ENCODED - len(chat) // 40)
    encoded = read if stated else []
    section, sources = await analyse(core, session, room, encoded, work, urgency, limit)
    # A discovered name is members' words, so the post follows the messages that it came from.
    await reader.numbered([each.number for each in chat if each.message.id in sources])
    return section


def _sample(talk: Sequence[Stored]) -> Sequence[Stored]:
    """Evenly spaced stretches, since a message is judged with those around it."""
    if len(talk) <= STRETCHES * STRETCH_MESSAGES:
        return talk
    starts = (n * len(talk) // STRETCHES for n in range(STRETCHES))
    return [each for start in starts for each in talk[start : start + STRETCH_MESSAGES]]


def _gathered(messages: Sequence[Message], assigned: Sequence[Assigned]) -> list[TopicShare]:
    """Largest first."""
    groups = defaultdict(list)
    for message, (name, _score) in zip(messages, assigned, strict=True):
        if name:
            groups[name].append(message)
    return sorted(map(TopicShare, groups, groups.values()), key=lambda each: -len(each.messages))


def _stated_line(shown: Sequence[TopicShare], on_topic: int, total: int) -> Paragraph:
    if not shown:
        # Translators: follows the heading "Topics:".
        return line(bold(_("Topics")), ": ", _("those set here hardly came up"))
    whole = " · " + _("{share} on topic in all", share=percent(on_topic / total))
    return line(
        bold(_("Topics")), *_shares(shown, total), whole * (len(shown[0].messages) < on_topic)
    )


def _discovered_line(shown: Sequence[TopicShare], total: int) -> Paragraph:
    # Translators: ends a list of topics, each with its share of the messages.
    rest = " · " + _("other {share}", share=percent(1 - _size(shown) / total))
    return line(bold(_("Topics")), *_shares(shown, total), rest * (_size(shown) < total))


def _shares(shown: Sequence[TopicShare], total: int) -> list[Span | str]:
    parts: list[Span | str] = []
    for name, messages, sources in shown:
        label = Span(one_line(name), link=reference(sources[0]) if sources else None)
        parts += [" · " if parts else ": ", label, f" {percent(len(messages) / total)}"]
    return parts


def _size(found: Sequence[TopicShare]) -> int:
    return sum(len(each.messages) for each in found)
