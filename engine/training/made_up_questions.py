"""Made-up messages, and short exchanges that mix them with real questions and answers.

They teach what is rare in the Gitter rooms but plain to a member, such as that "never mind"
closes a question and "same here" does not.
"""

import re
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from pathlib import Path
from random import Random

from engine.links.stretches import Conversation, Stretch
from engine.messages import Message

_START = datetime(2026, 1, 1, tzinfo=UTC)
_MENTION = re.compile(r"@\w+")
ALONE = 0.25  # the share of exchanges that break off before any reply
OPENING, REPLY = "real opening", "real reply"
_BY_ASKER = (OPENING, "closing solved", "solved", "failed", "waiting")
# What may follow an answered question, by heading, and the place of its answer.
_SCRIPTS: tuple[tuple[tuple[str, ...], int | None], ...] = (
    (("holding",), None),
    (("waiting",), None),
    ((REPLY, "failed"), None),
    ((REPLY,), 1),
    ((REPLY, "closing solved"), 1),
    (("holding", REPLY), 2),
    (("solved",), 1),
    (("answer", REPLY, "closing solved"), 2),
    ((REPLY, "answer", "closing solved"), 2),
)


def read_lines() -> dict[str, list[str]]:
    """The messages under each heading."""
    sections: dict[str, list[str]] = {}
    for line in Path(__file__).with_suffix(".txt").read_text(encoding="utf-8").splitlines():
        if line.startswith("["):
            lines = sections.setdefault(line.strip("[]"), [])
        elif line and not line.startswith("#"):
            lines.append(line)
    return sections


def made_up_exchanges(stretch: Stretch, random: Random) -> Iterator[Stretch]:
    """One for each conversation's opening, so that being short does not mark a chat as asking."""
    texts = {message.id: _MENTION.sub("", message.text) for message in stretch.messages}
    openers = [conversation.messages[0] for conversation in stretch.conversations]
    made_up = read_lines()
    for opener, *rest in (conversation.messages for conversation in stretch.conversations):
        others = random.choices(openers, k=random.choice((0, 1, 3)))
        lead = [texts[other] for other in others if other != opener]
        answers = stretch.questions.get(opener)
        replies: tuple[str, ...] = ()
        place = None
        if (rest or answers) and random.random() > ALONE:
            replies, place = random.choice(_SCRIPTS) if answers else ((REPLY,), None)
        real = {OPENING: [texts[opener]], REPLY: [texts[m] for m in (answers or rest)[:1]]}
        exchange = _exchange(stretch.room, lead, (OPENING, *replies), made_up | real, random)
        answer = () if place is None else (str(len(lead) + place),)
        yield exchange if answers is None else exchange._replace(questions={str(len(lead)): answer})


def _exchange(
    room: str, lead: list[str], script: tuple[str, ...], lines: dict[str, list[str]], random: Random
) -> Stretch:
    """The script, after the openings of other members' conversations, which have no labels."""
    said: list[tuple[str, str, int | None]] = [(f"other{n}", t, None) for n, t in enumerate(lead)]
    for heading in script:
        by_asker = heading in _BY_ASKER
        parent = len(said) - 1 if by_asker else len(lead)
        native = heading != OPENING and random.random() < 0.5
        author = "asker" if by_asker else f"member{len(said)}"
        said.append((author, random.choice(lines[heading]), parent if native else None))
    time, messages = _START, []
    for place, (author, text, replied) in enumerate(said):
        time += timedelta(seconds=10 * 1000 ** random.random())
        reply_to = None if replied is None else str(replied)
        messages.append(Message(str(place), time, author, author, text, reply_to))
    conversation = Conversation(tuple(message.id for message in messages[len(lead) :]), "", 1)
    return Stretch(room, messages, [conversation], {}, {})
