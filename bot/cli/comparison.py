"""Scores one linker on each kind of data that `unbraid evaluate` takes."""

import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import timedelta
from functools import partial
from itertools import pairwise

from adapters.exports.irc_labels import LabelledLog
from bot.cli.file_links import Linked, link_talk
from bot.cli.tables import Row
from engine.answers.measures import score_questions
from engine.answers.questions import QuestionFinder
from engine.links.chat import link_chat
from engine.links.hidden_replies import mean_scores, score_hidden_replies
from engine.links.measures import previous_message_baseline, score
from engine.links.model import LinkModel
from engine.links.published.linker import Method
from engine.links.published.measures import match_references, pairwise_f1
from engine.links.stretches import Stretch, score_conversations
from engine.links.threads import place
from engine.messages import Message
from engine.summaries.measures import Listed, labelled_alone, score_briefs
from engine.summaries.model import load_brief_model
from engine.summaries.outcomes import brief_of_chat

Parents = Mapping[str, str | None]
LONG_PAUSE = timedelta(minutes=30)
WARM_UP = 20  # messages, so that loading compiled code is not timed


@dataclass(frozen=True)
class Contestant:
    model: LinkModel
    method: Method | None
    threshold: float

    def on_labels(self, logs: Sequence[LabelledLog]) -> Row:
        speed = self._stopwatch([messages for messages, _ in logs])
        found = [
            {m.id: link.at(self.threshold).parent for m, link in self._link(chat)}
            for chat, _ in logs
        ]
        timed = speed()
        return _against_labels(logs, found) | timed

    def on_conversations(self, stretches: Sequence[Stretch]) -> Row:
        found, asked, finder = [], [], QuestionFinder(self.model.tokens)
        for stretch in stretches:
            linked = list(self._link(stretch.messages))
            placed = place(linked, self.threshold)
            found.append((stretch, {message.id: thread for message, _, thread in placed}))
            if any(each.questions for each in stretches):
                asked.append((stretch, finder.find(linked)))
        questions = score_questions(asked)._asdict() if asked else {}
        return score_conversations(found)._asdict() | questions | self._on_briefs(stretches, finder)

    def _on_briefs(self, stretches: Sequence[Stretch], finder: QuestionFinder) -> Row:
        """Empty when no conversation has a title."""
        if not any(each.title for stretch in stretches for each in stretch.conversations):
            return {}
        briefer, briefs = load_brief_model(self.model.tokens), []
        for stretch in stretches:
            placed = list(place(self._link(labelled_alone(stretch)), self.threshold))
            entries = brief_of_chat(placed, briefer, finder)
            briefs.append((stretch, [Listed(e.item.title.text, e.quotes()) for e in entries]))
        return score_briefs(briefs)._asdict()

    def on_hidden_replies(self, messages: Sequence[Message], seeds: int) -> Row:
        """Empty when there are too few native replies to hide any."""
        speed = self._stopwatch([messages] * seeds)
        draws = [
            score_hidden_replies(self._link, messages, self.threshold, seed)
            for seed in range(seeds)
        ]
        usable = [draw for draw in draws if draw]
        return mean_scores(usable)._asdict() | speed() if usable else {}

    def on_references(self, messages: Sequence[Message]) -> Row:
        """Empty when there are no references."""
        bare = [replace(message, reply_to=None) for message in messages]
        best = {
            link.id: link.candidates[0].id if link.candidates else None
            for _, link in self._link(bare)
        }
        return _against_references(messages, best)

    def _link(self, messages: Sequence[Message]) -> Linked:
        return link_talk(messages, partial(link_chat, self.model, method=self.method))

    def _stopwatch(self, chats: Sequence[Sequence[Message]]) -> Callable[[], Row]:
        """Counts CPU time, which a busy machine disturbs less than the clock's."""
        list(self._link(chats[0][:WARM_UP]))
        count, started = sum(map(len, chats)), time.process_time()
        return lambda: {"speed": round(count / max(time.process_time() - started, 1e-6))}


def baseline_on_labels(logs: Sequence[LabelledLog]) -> Row:
    return _against_labels(logs, [previous_message_baseline(messages) for messages, _ in logs])


def baseline_on_conversations(stretches: Sequence[Stretch]) -> Row:
    """Native replies, and otherwise the previous message unless a long pause has passed."""
    found = []
    for stretch in stretches:
        threads = {message.id: message.id for message in stretch.messages}
        for before, message in pairwise(stretch.messages):
            if message.reply_to or message.time - before.time <= LONG_PAUSE:
                threads[message.id] = threads[message.reply_to or before.id]
        found.append((stretch, threads))
    return score_conversations(found)._asdict()


def baseline_on_references(messages: Sequence[Message]) -> Row:
    return _against_references(messages, previous_message_baseline(messages))


def _against_labels(logs: Sequence[LabelledLog], found: Sequence[Parents]) -> Row:
    results = [(*log, parents) for log, parents in zip(logs, found, strict=True)]
    scores = score((labels, parents) for _, labels, parents in results)
    return scores._asdict() | {"pairwise_f1": pairwise_f1(results)}


def _against_references(messages: Sequence[Message], best: Parents) -> Row:
    matches = match_references(messages, best)
    return matches._asdict() if matches else {}
