"""Rewrites a Gitter stretch to look like today's rooms, keeping its labels true.

Those have a reply button, longer messages and longer pauses, and not everybody punctuates.
"""

import re
from collections.abc import Iterator
from dataclasses import replace
from datetime import timedelta
from random import Random

from engine.links.stretches import Stretch
from engine.messages import Message

ONE_BREATH = timedelta(minutes=5)
SLOWEST = 30  # times the original pauses
LONGEST_PIECE = 150  # messages
UNMARKED = 0.15  # the share of stretches that lose their question marks


def modernised(stretch: Stretch, random: Random) -> Stretch:
    stretch = _with_turns_joined(stretch, random)
    by_id = {message.id: message for message in stretch.messages}
    buttons, slowness = random.uniform(0.3, 1), SLOWEST ** random.random()
    unmarked = random.random() < UNMARKED
    messages: list[Message] = []
    for message in stretch.messages:
        parent = by_id.get(stretch.parents.get(message.id) or "")
        if parent and parent.author != message.author:
            bare = re.sub(rf"(?i)@{re.escape(parent.name)}\b[,:]?", "", message.text)
            adjacent = bool(messages) and messages[-1].id == parent.id
            chance = 0.9 if bare != message.text else buttons * (0.5 if adjacent else 0.9)
            if random.random() < chance:
                message = replace(message, reply_to=parent.id, text=bare.strip())
        if unmarked:
            message = replace(message, text=message.text.replace("?", ""))
        if messages:
            pause = message.time - by_id[messages[-1].id].time
            # A member types as fast as ever; it is the others who take longer to come.
            slower = slowness ** (0.3 if message.author == messages[-1].author else 1)
            message = replace(message, time=messages[-1].time + pause * slower)
        messages.append(message)
    return stretch._replace(messages=messages)


def pieces(stretch: Stretch, random: Random) -> Iterator[Stretch]:
    """Short chats that begin with a conversation, as in a new room, and break off anywhere."""
    openers = {each.messages[0] for each in stretch.conversations if each.messages}
    end = 0
    for start, opener in enumerate(stretch.messages):
        if start >= end and opener.id in openers:
            end = start + round(LONGEST_PIECE ** random.random())
            known = {message.id for message in stretch.messages[start:end]}
            messages = [
                message if message.reply_to in known else replace(message, reply_to=None)
                for message in stretch.messages[start:end]
            ]
            yield stretch._replace(messages=messages)


def _with_turns_joined(stretch: Stretch, random: Random) -> Stretch:
    """Some of an author's consecutive messages become one, under the first one's id."""
    conversation, share = stretch.conversation_of(), random.uniform(0.2, 0.9)
    messages: list[Message] = []
    home: dict[str, str] = {}
    for message in stretch.messages:
        last = messages[-1] if messages else None
        if (
            last
            and (last.author, conversation.get(last.id))
            == (message.author, conversation.get(message.id))
            and message.time - last.time < ONE_BREATH
            and message.id not in stretch.questions.get(last.id, ())
            and random.random() < share
        ):
            gap = ". " if last.text[-1:].isalnum() else " "
            messages[-1] = replace(last, text=last.text + gap + message.text)
        else:
            messages.append(message)
        home[message.id] = messages[-1].id
    questions: dict[str, tuple[str, ...]] = {}
    for question, answers in stretch.questions.items():
        known = (*questions.get(home[question], ()), *(home.get(a, a) for a in answers))
        questions[home[question]] = tuple(dict.fromkeys(known))
    conversations = [
        each._replace(messages=tuple(m for m in each.messages if home[m] == m))
        for each in stretch.conversations
    ]
    parents = {m: home.get(p or "") for m, p in stretch.parents.items() if home[m] == m}
    return Stretch(stretch.room, messages, conversations, questions, parents)
