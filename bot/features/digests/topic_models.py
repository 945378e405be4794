"""The classifiers that admins' labels give to a room's topics."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

from bot.core.analysis import analyse
from bot.core.core import Core
from engine.text.backlog import Urgency
from engine.topics.meanings import Meanings
from engine.topics.topic import LEAST_LABELS, Topic
from storage import topics
from storage.rooms import Room
from storage.session import Session

if TYPE_CHECKING:
    from engine.topics.learning import Evaluation


async def learn_topics(
    core: Core, session: Session, room: Room, stated: Sequence[Topic], urgency: Urgency
) -> Mapping[str, "Evaluation"]:
    """For the topics with enough labels. Nothing is kept, so an erased message teaches nothing."""
    if core.policy.settings(room).learning == "off":
        return {}
    found = {}
    for topic in stated:
        labels = await topics.labels(session, room, topic)
        if len(labels) >= 2 * LEAST_LABELS:
            votes = [(stored.message, on) for stored, on in labels]

            def work(meanings: Meanings) -> "Evaluation | None":
                from engine.topics.learning import learn_topic  # scikit-learn takes a second

                return learn_topic(topic, votes, meanings)  # noqa: B023  (awaited in this turn)

            chat = [stored for stored, _ in labels]
            if evaluation := await analyse(core, session, room, chat, work, urgency, len(chat)):
                found[topic.name] = evaluation
    return found
