"""Chats in which each message's topic is known, for `topic_accuracy.py` and `topic_fit.py`.

`topic_mixes.toml` lists the topics of each split.
"""

import json
import random
import re
import tomllib
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from functools import cache
from pathlib import Path
from typing import NamedTuple

from adapters.exports.files import read_chat
from adapters.exports.irc_labels import labelled_logs, read_labelled
from engine.links.chat import link_chat
from engine.links.model import load_model
from engine.links.settings import DEFAULT_THRESHOLD
from engine.links.stretches import Stretch, read_stretches
from engine.links.threads import Placed, place
from engine.messages import Kind, Message
from engine.training import gitter

START = datetime(2026, 1, 1, tzinfo=UTC)
SHARES = (0, 0.1, 0.25, 0.4, 0.6, 0.9)  # of a mix that is on the topic
REPEATS = 2  # of each share, and twice as many for Ubuntu
LEAST_ON_TOPIC = 20
TURN = 25  # messages of one source in a row
PASSING = (
    0.2  # in training, a subject that at most this share of a conversation names is not its own
)
SPLITS = tomllib.loads(Path(__file__).with_suffix(".toml").read_text("utf-8"))
UBUNTU_LOGS = {"fit": slice(0, 80, 4), "dev": slice(21, None, 4), "report": slice(3, None, 4)}
_NOTHING = "(?!)"  # a pattern that no text fits
_PROGRAMMING = ("rust", "python", "git", "sql", "php", "helpbasejumps")
# Sources in one group overlap too much to be each other's "off topic".
OVERLAPPING = [
    {"ubuntu", "linux", "ubuntu-meeting", "vagrant"},
    {"git", "contributors"},
    {"russian", "portugues", "contributors", "calgary"},
    *({broad, each} for broad in ("russian", "portugues") for each in _PROGRAMMING),
    {"discord-sk", *(f"discord-en-{each}" for each in ("app", "booster", "home", "region"))},
]


class Mix(NamedTuple):
    kind: str
    source: str
    messages: list[Message]
    labels: dict[str, list[bool | None]]  # by topic; None where a message has no label


def mixes(data: Path, split: str) -> Iterator[Mix]:
    corpora, chance = _Corpora(data, split), random.Random(split)
    sources = SPLITS[split]["sources"]
    for source in sources:
        kin = {source}.union(*(group for group in OVERLAPPING if source in group))
        general = [each for each in SPLITS[split]["general"] if each not in kin]
        topical = [each for each in sources if each not in kin]
        for turn, share in enumerate(SHARES * REPEATS * (2 if source == "ubuntu" else 1)):
            others = [*chance.sample(general, 2), chance.choice(topical)]
            if source == "ubuntu" and turn // len(SHARES) % 2:
                others[-1] = "web-apps"
            on = _some(corpora.questions(source), round(600 * share), chance)
            size = round((len(on) * (1 - share) / share if on else 300) / len(others))
            off = [text for each in others for text in _some(corpora.texts(each), size, chance)]
            if len(on) >= LEAST_ON_TOPIC or not (share or turn):
                yield _mix("questions", source, sources[source], _shuffled(on, off, chance))
            if source != "web-apps":
                chats = [each for each in others if each not in ("meetings", "web-apps")]
                sizes = [round(500 * share), *[round(500 * (1 - share) / len(chats))] * len(chats)]
                talks = [
                    _run(corpora.talk(each), size, chance)
                    for each, size in zip([source, *chats], sizes, strict=True)
                ]
                yield _mix("conversations", source, sources[source], _interleaved(talks, chance))
    subjects = SPLITS[split]["subjects"]
    passing = PASSING if split == "fit" else 0
    for stretch in corpora.stretches:
        yield _subjects("subjects", stretch, subjects["*"], passing)
        if stretch.room in subjects:
            yield _subjects("close subjects", stretch, subjects[stretch.room], passing)
        yield _subjects("absent", stretch, dict.fromkeys(SPLITS[split]["absent"], _NOTHING))


def broad_mixes(data: Path, split: str) -> Iterator[Mix]:
    """Broad topics in talk that keeps its own pace, as in a real room and in no other mix."""
    corpora, chance = _Corpora(data, split), random.Random(f"broad {split}")
    sources = SPLITS[split]["sources"]
    for source in (each for each in sources if each != "web-apps"):
        kin = {source, "meetings", "web-apps"}.union(*(g for g in OVERLAPPING if source in g))
        others = [each for each in (*SPLITS[split]["general"], *sources) if each not in kin]
        for share in SHARES * REPEATS:
            names = [source, *chance.sample(others, 3)]
            sizes = [round(500 * share), *[round(500 * (1 - share) / 3)] * 3]
            talks = [
                _run(corpora.talk(n), size, chance) for n, size in zip(names, sizes, strict=True)
            ]
            yield _mix("turns", source, sources[source], _in_turns(talks, chance))
    for stretch in corpora.stretches:
        if stretch.room in sources:
            # A room's useful conversations are on its field, and those without a title are not.
            on = {
                m: True if each.weight else None if each.title else False
                for each in stretch.conversations
                for m in each.messages
            }
            messages = stretch_messages(stretch)
            labels = {topic: [on[m.id] for m in messages] for topic in sources[stretch.room]}
            yield Mix("whole field", stretch.room, messages, labels)


def scattered(mix: Mix) -> Mix:
    """Its sentences shuffled, each by another author, so that no thread can help."""
    rows = [row for row, m in enumerate(mix.messages) if len(m.text.split()) >= 6]
    random.Random(0).shuffle(rows)
    labels = {topic: [given[row] for row in rows] for topic, given in mix.labels.items()}
    messages = [_by_itself(n, mix.messages[row].text) for n, row in enumerate(rows)]
    return Mix("scattered subjects", mix.source, messages, labels)


def linked(chats: Iterable[Mix]) -> Iterator[tuple[Mix, list[Placed]]]:
    model = load_model()
    for mix in chats:
        yield mix, list(place(link_chat(model, mix.messages), DEFAULT_THRESHOLD))


def stretch_messages(stretch: Stretch) -> list[Message]:
    """The labelled ones, without their replies to others."""
    ids = {m for each in stretch.conversations for m in each.messages}
    messages = [m for m in stretch.messages if m.id in ids]
    return [m if m.reply_to in ids else replace(m, reply_to=None) for m in messages]


def _mix(
    kind: str, source: str, topics: Sequence[str], labelled: Sequence[tuple[Message, bool]]
) -> Mix:
    labels: list[bool | None] = [label for _, label in labelled]
    return Mix(kind, source, [m for m, _ in labelled], dict.fromkeys(topics, labels))


def _some(texts: Sequence[str], count: int, chance: random.Random) -> list[str]:
    return chance.sample(texts, min(count, len(texts)))


def _run(talk: Sequence[Message], count: int, chance: random.Random) -> Sequence[Message]:
    start = chance.randrange(max(1, len(talk) - count))
    return talk[start : start + count]


def _shuffled(
    on: Sequence[str], off: Sequence[str], chance: random.Random
) -> list[tuple[Message, bool]]:
    """Each message by another author, so that no thread can help."""
    labelled = [(text, True) for text in on] + [(text, False) for text in off]
    chance.shuffle(labelled)
    return [(_by_itself(n, text), label) for n, (text, label) in enumerate(labelled)]


def _by_itself(n: int, text: str) -> Message:
    return Message(str(n), START + timedelta(minutes=n), f"user{n}", f"user{n}", text)


def _interleaved(
    talks: Sequence[Sequence[Message]], chance: random.Random
) -> list[tuple[Message, bool]]:
    """Several real chats as one, each in its own order. The first is on the topic."""
    turns = [n for n, talk in enumerate(talks) for _ in talk]
    chance.shuffle(turns)
    sources, seen, mix = list(map(iter, talks)), set(), []
    for number, n in enumerate(turns):
        m = next(sources[n])
        parent = m.reply_to if m.reply_to in seen else None
        seen.add(m.id)
        time = START + timedelta(seconds=15 * number)
        mix.append((replace(m, time=time, reply_to=parent, room="main"), n == 0))
    return mix


def _in_turns(
    talks: Sequence[Sequence[Message]], chance: random.Random
) -> list[tuple[Message, bool]]:
    """Several real chats as one, each for a while at its own pace. The first is on the topic."""
    blocks = [[talk[at : at + TURN] for at in range(0, len(talk), TURN)] for talk in talks]
    turns = [n for n, each in enumerate(blocks) for _ in each]
    chance.shuffle(turns)
    time, seen, mix = START, set(), []
    for n in turns:
        block = blocks[n].pop(0)
        start = time + timedelta(minutes=chance.expovariate(1 / 30))
        for m in block:
            time = max(time, start + (m.time - block[0].time))
            parent = m.reply_to if m.reply_to in seen else None
            seen.add(m.id)
            mix.append((replace(m, time=time, reply_to=parent, room="main"), n == 0))
    return mix


def _subjects(kind: str, stretch: Stretch, patterns: Mapping[str, str], passing: float = 0) -> Mix:
    """A real stretch of a room, whose conversations are on a topic if their titles say so."""
    titles = {m: each.title for each in stretch.conversations for m in each.messages}
    messages = stretch_messages(stretch)
    sizes = Counter(titles.values())
    labels: dict[str, list[bool | None]] = {}
    for topic, pattern in patterns.items():
        fits = re.compile(pattern, re.I).search
        # A conversation that speaks of the topic under another title could count either way.
        mentions = Counter(titles[m.id] for m in messages if fits(m.text))
        unclear = {title for title, n in mentions.items() if title and n > passing * sizes[title]}
        labels[topic] = [
            True if fits(titles[m.id]) else None if titles[m.id] in unclear else False
            for m in messages
        ]
    return Mix(kind, stretch.room, messages, labels)


class _Corpora:
    def __init__(self, data: Path, split: str) -> None:
        self._data, self._fit = data, split == "fit"
        self._chats = gitter.read_rooms(data / "gitter")
        self._labelled = self.stretches = read_stretches(gitter.LABELS, self._chats)
        if not self._fit:
            self._chats |= {p.stem: list(read_chat(p)) for p in (data / "rooms").glob("*.jsonl")}
            self.stretches = read_stretches(data / "labels/rooms", self._chats)
            self._labelled = self._labelled + self.stretches
        train = labelled_logs(data / "irc/train")
        logs = {"ubuntu": train[UBUNTU_LOGS[split]]}
        logs |= {p.name.split(".")[0]: [p] for p in labelled_logs(data / "irc/other-dev")}
        self._logs = {name: list(map(read_labelled, paths)) for name, paths in logs.items()}
        self.talk = cache(self._talk)

    def _talk(self, source: str) -> list[Message]:
        chats = [log for log, _ in self._logs.get(source, [])] or [self._chats[source]]
        return [
            replace(m, id=f"{source} {n} {m.id}", reply_to=f"{source} {n} {m.reply_to}")
            for n, chat in enumerate(chats)
            for m in chat
            if m.kind is Kind.MESSAGE and m.text
        ]

    def texts(self, source: str) -> list[str]:
        if source == "web-apps":
            faqs = (self._data / "stackfaq.jsonl").read_text().splitlines()[not self._fit :: 2]
            return [text for line in faqs for text in json.loads(line)["paraphrases"]]
        if source == "meetings":
            path = self._data / "mrda" / ("val_set.txt" if self._fit else "test_set.txt")
            texts = [line.split("|")[1] for line in path.read_text().splitlines()]
        else:
            texts = [m.text for m in self.talk(source)]
        return [text for text in texts if len(text.split()) >= 4]

    def questions(self, source: str) -> list[str]:
        """Of six words or more. In IRC logs, those that start a thread and have a question mark."""
        if source == "web-apps":
            return self.texts(source)
        texts = [
            m.text
            for log, parents in self._logs.get(source, [])
            for m in log
            if parents.get(m.id) == [m.id] and "?" in m.text
        ]
        for stretch in self._labelled:
            if stretch.room == source:
                texts += [m.text for m in stretch.messages if m.id in stretch.questions]
        return [text for text in texts if len(text.split()) >= 6]
