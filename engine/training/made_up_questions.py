"""Made-up messages, and short exchanges put together from them.

They teach what is rare in the Gitter rooms but plain to a member, such as that "never mind"
closes a question and "same here" does not.
"""

from datetime import UTC, datetime, timedelta
from pathlib import Path
from random import Random

from engine.links.stretches import Conversation, Stretch
from engine.messages import Message

EXCHANGES = 900
_START = datetime(2026, 1, 1, tzinfo=UTC)
ASKS, TALK = "question opener", ""
_BY_ASKER = (ASKS, "closing solved", "solved", "failed", "waiting")
# The headings of an exchange's messages, and the place of its answer.
_SCRIPTS: tuple[tuple[tuple[str, ...], int | None], ...] = (
    ((ASKS,), None),
    ((ASKS, "holding"), None),
    ((ASKS, "waiting"), None),
    ((ASKS, "answer", "failed"), None),
    ((ASKS, "answer"), 1),
    ((ASKS, "answer", "closing solved"), 1),
    ((ASKS, "holding", "answer"), 2),
    ((ASKS, "solved"), 1),
    (("opener",), None),
    (("small_talk",), None),
    ((TALK,), None),
    ((TALK, TALK), None),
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


def made_up_exchanges(random: Random) -> list[Stretch]:
    lines = read_lines()
    return [_exchange(lines, *random.choice(_SCRIPTS), random) for _ in range(EXCHANGES)]


def _exchange(
    lines: dict[str, list[str]], script: tuple[str, ...], answer: int | None, random: Random
) -> Stretch:
    """One script, after a little unrelated talk."""
    lead, time, messages = random.choice((0, 0, 1, 3, 8)), _START, []
    for place, heading in enumerate((TALK,) * lead + script):
        author = "asker" if heading in _BY_ASKER else f"member{random.randrange(5)}"
        parent = place - 1 if heading in _BY_ASKER else lead
        reply_to = str(parent) if place > lead and random.random() < 0.5 else None
        time += timedelta(seconds=3 * 3000 ** random.random())
        text = random.choice(lines[heading])
        messages.append(Message(str(place), time, author, author, text, reply_to))
    answers: tuple[str, ...] = () if answer is None else (str(lead + answer),)
    questions = {str(lead): answers} if script[0] == ASKS else {}
    conversation = Conversation(tuple(message.id for message in messages[lead:]), "", 1)
    return Stretch("made-up", messages, [conversation], questions, {})
