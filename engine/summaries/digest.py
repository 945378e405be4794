"""Works out what a digest says about one period of one room."""

from collections import Counter, defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from statistics import median
from typing import NamedTuple

from engine.answers.questions import Question
from engine.links.threads import Placed
from engine.messages import Kind, Message
from engine.summaries.extracts import Extract, key_sentences, question_of, title_of
from engine.text.words import plain_words
from engine.topics.assignment import Learnt, assign_topics
from engine.topics.discovery import assign_discovered
from engine.topics.meanings import Meanings
from engine.topics.terms import is_chatter, message_terms
from engine.topics.topic import DEFAULT_TOPIC_THRESHOLD, Topic

MAIN_THREADS, KEY_SENTENCES = 3, 2
SHOWN_TOPICS, SHOWN_DRIFTS, SHOWN_QUESTIONS, SHOWN_NEWCOMERS = 5, 2, 3, 5
TITLE_CHARACTERS = 110
TRUSTED_ANSWER = 0.6
LEAST_DRIFT = 3  # messages off every topic, in a thread where they are the majority


@dataclass(frozen=True, slots=True)
class Material:
    """`placed` holds the period, after the one before it where that is known."""

    placed: Sequence[Placed]
    start: datetime
    questions: Sequence[Question]  # those of the period
    newcomers: Collection[str] = ()  # authors whose first message is in the period
    topics: Sequence[Topic] = ()
    threshold: float = DEFAULT_TOPIC_THRESHOLD
    learnt: Mapping[str, Learnt] = field(default_factory=dict)


class MainThread(NamedTuple):
    title: Extract
    messages: int
    people: int
    quotes: list[Extract]


class TopicShare(NamedTuple):
    name: str | None  # None for whatever is on none of those listed
    messages: list[Message]
    people: int
    replies: int  # messages that answer someone else
    before: int  # messages in the previous period


@dataclass(frozen=True, slots=True)
class Digest:
    messages: int
    people: int
    before: int
    threads: list[MainThread]
    topics: list[TopicShare]
    on_topic: int | None  # None where no topics are set
    on_topic_before: int
    drifts: list[tuple[Extract, int]]
    asked: int
    open: int
    unanswered: list[Extract]
    median_wait: timedelta | None
    ignored: int
    newcomers: list[Message]
    name_sources: list[Message]  # one that holds each word of the discovered topics' names


def summarise(material: Material, meanings: Meanings) -> Digest:
    placed = material.placed
    if material.topics:
        assigned = assign_topics(
            placed, material.topics, meanings, material.threshold, material.learnt
        )
    else:
        assigned = assign_discovered(placed, meanings, SHOWN_TOPICS)
    topic_of = {p.message.id: a.topic for p, a in zip(placed, assigned, strict=True)}
    spoken = [each for each in placed if each.message.kind is Kind.MESSAGE]
    now = [each for each in spoken if each.message.time >= material.start]
    before = Counter(topic_of[m.id] for m, _, _ in spoken if m.time < material.start)
    threads = defaultdict(list)
    for message, _, thread in now:
        threads[thread].append(message)

    questions = material.questions
    answers = {
        question.answer.id
        for question in questions
        if question.answer and question.answers[0].chance >= TRUSTED_ANSWER
    }
    unanswered = [each.message for each in questions if each.open]
    openers = {link.id for _, link, _ in now if link.parent is None}
    ignored = _ignored_newcomers(placed, now, material.newcomers)
    on_topic = sum(topic_of[each.message.id] is not None for each in now)
    shares = _shares(placed, now, topic_of, before, material.topics)
    return Digest(
        messages=len(now),
        people=len({each.message.author for each in now}),
        before=before.total(),
        threads=_main_threads(threads, answers, meanings),
        topics=shares,
        on_topic=on_topic if material.topics else None,
        on_topic_before=before.total() - before[None],
        drifts=_drifts(threads, topic_of, meanings) if material.topics else [],
        asked=len(questions),
        open=len(unanswered),
        unanswered=[
            question_of(each) for each in _weightiest(unanswered, SHOWN_QUESTIONS, openers)
        ],
        median_wait=_median_wait(material),
        ignored=len(ignored),
        newcomers=_weightiest(ignored, SHOWN_NEWCOMERS, openers),
        name_sources=[] if material.topics else _name_sources(shares, spoken),
    )


def _main_threads(
    threads: Mapping[str, list[Message]], answers: Collection[str], meanings: Meanings
) -> list[MainThread]:
    """Those in which the most people said the most. A monologue is no thread."""
    people = {thread: len({m.author for m in talk}) for thread, talk in threads.items()}
    found: list[MainThread] = []
    for thread in sorted(threads, key=lambda each: -len(threads[each]) * (people[each] - 1) ** 0.5):
        talk = threads[thread]
        if len(found) == MAIN_THREADS or people[thread] < 2:
            break
        if (title := title_of(talk, TITLE_CHARACTERS)) and any(message_terms(talk[:20])):
            quotes = key_sentences(
                talk, min(KEY_SENTENCES, 1 + len(talk) // 6), meanings, title, answers
            )
            found.append(MainThread(title, len(talk), people[thread], quotes))
    return found


def _shares(
    placed: Sequence[Placed],
    now: Sequence[Placed],
    topic_of: Mapping[str, str | None],
    before: Counter[str | None],
    stated: Sequence[Topic],
) -> list[TopicShare]:
    """The largest topics, then the rest as one. A stated topic is worth showing even at zero."""
    sizes = Counter({topic.name: 0 for topic in stated})
    sizes.update(name for each in now if (name := topic_of[each.message.id]))
    shown = [name for name, _ in sizes.most_common(SHOWN_TOPICS + bool(stated))]
    groups: dict[str | None, list[Placed]] = {name: [] for name in [*shown, None]}
    for each in now:
        groups.get(topic_of[each.message.id], groups[None]).append(each)
    authors = {each.message.id: each.message.author for each in placed}
    rest_before = before.total() - sum(before[name] for name in shown)
    return [
        TopicShare(
            name,
            [each.message for each in group],
            len({each.message.author for each in group}),
            sum(authors.get(link.parent or "", m.author) != m.author for m, link, _ in group),
            before[name] if name else rest_before,
        )
        for name, group in groups.items()
        if name or group
    ]


def _name_sources(shares: Sequence[TopicShare], spoken: Sequence[Placed]) -> list[Message]:
    texts = [(message, message.text.lower()) for message, _, _ in spoken]
    words = {word for share in shares for word in plain_words(share.name or "").split()}
    holding = (next((message for message, text in texts if word in text), None) for word in words)
    return [message for message in holding if message]


def _drifts(
    threads: Mapping[str, list[Message]], topic_of: Mapping[str, str | None], meanings: Meanings
) -> list[tuple[Extract, int]]:
    """The longest stretches off every topic, each by its title or its key sentence."""
    stretches = []
    for talk in threads.values():
        off = [m for m in talk if topic_of[m.id] is None and not is_chatter(m)]
        if len(off) >= LEAST_DRIFT and 2 * len(off) > len(talk) - talk.index(off[0]):
            stretches.append((off, off[0] is talk[0]))
    longest = sorted(stretches, key=lambda each: -len(each[0]))[:SHOWN_DRIFTS]
    return [
        (extract, len(off))
        for off, from_the_start in longest
        for extract in ([title_of(off)] if from_the_start else key_sentences(off, 1, meanings))
        if extract
    ]


def _median_wait(material: Material) -> timedelta | None:
    """Until the first answer, which need not be the best one."""
    waits = []
    for question in material.questions:
        if question.answer:
            first = min(answer.time for answer in question.likely_answers)
            waits.append(max(0.0, (first - question.message.time).total_seconds()))
    return timedelta(seconds=median(waits)) if waits else None


def _ignored_newcomers(
    placed: Sequence[Placed], now: Sequence[Placed], newcomers: Collection[str]
) -> list[Message]:
    """The first message of each newcomer whom no member has answered or named."""
    authors = {each.message.id: each.message.author for each in placed}
    waiting: dict[str, Message] = {}
    called: defaultdict[str, list[tuple[str, str]]] = defaultdict(list)  # by a name's first word
    for message, _, _ in now:
        if message.author in newcomers and message.author not in waiting:
            waiting[message.author] = message
            name = plain_words(message.name)
            called[name.partition(" ")[0]].append((message.author, name))
    heard = set()
    for message, link, _ in now:
        words = plain_words(message.text[:500])
        reached = {authors.get(link.parent or ""), *message.mentions}
        for word in called.keys() & words.split():
            reached.update(who for who, name in called[word] if f" {name} " in f" {words} ")
        heard |= reached - {message.author}
    return [message for author, message in waiting.items() if author not in heard]


def _weightiest(messages: Sequence[Message], count: int, openers: Collection[str]) -> list[Message]:
    """Those that open a thread and have the most to say, still in the order sent."""
    weights = [
        (message.id in openers, min(len(terms), 10))
        for message, terms in zip(messages, message_terms(messages), strict=True)
    ]
    chosen = sorted(range(len(messages)), key=lambda row: weights[row], reverse=True)[:count]
    return [messages[row] for row in sorted(chosen)]
