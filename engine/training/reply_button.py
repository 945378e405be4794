"""Rewrites a Gitter chat, whose members type `@name`, as if it had a reply button."""

import re
from dataclasses import replace
from datetime import timedelta
from itertools import pairwise
from random import Random

from engine.messages import Message
from engine.training.lessons import Lesson
from engine.training.timing import log_uniform

_MENTION = re.compile(r"(?<!\w)@[\w-]+[,:]? *")

# Each made-up room draws one value from each of these.
BUTTON_SHARES = (0, 0.3, 0.45, 0.6, 0.7, 0.8)  # of the replies that need pointing out
NAME_SHARES = (0.03, 0.1, 0.1, 0.25, 1)  # of the other mentions, kept
STRETCH = 0.6, 3

# How much less often the button is used when it is plain what a message answers.
PLAIN_REPLY, OWN_DISTANT, OWN_PLAIN = 0.3, 0.4, 0.01
PLAIN_SECONDS = 600
PICTURE_SHARE = 0.015


def with_reply_button(lesson: Lesson, random: Random) -> Lesson:
    button_use, name_use = random.choice(BUTTON_SHARES), random.choice(NAME_SHARES)
    stretch = log_uniform(random, *STRETCH)
    earlier = {message.id: message for message in lesson.messages}
    rewritten = list(lesson.messages[:1])
    for before, message in pairwise(lesson.messages):
        parent = earlier.get(lesson.parent(message.id), message)
        native = random.random() < button_use * _need_to_point(message, parent, before)
        text = message.text
        if native or random.random() >= name_use:
            text = _MENTION.sub("", text)
        if text.startswith("[![") or random.random() < PICTURE_SHARE:
            text = ""  # a picture
        # People type no slower in a slow room, so a pause of seconds stays as it is.
        pause = (message.time - before.time).total_seconds()
        pause *= stretch ** (pause / (pause + 30)) * random.lognormvariate(0, 0.2)
        time = rewritten[-1].time + timedelta(seconds=pause)
        rewritten.append(
            replace(message, time=time, text=text, reply_to=parent.id if native else None)
        )
    return Lesson(rewritten, lesson.answers)


def _need_to_point(message: Message, parent: Message, before: Message) -> float:
    if parent is message:
        return 0
    plain = parent is before and (message.time - before.time).total_seconds() < PLAIN_SECONDS
    if parent.author == message.author:
        return OWN_PLAIN if parent is before else OWN_DISTANT
    return (
        PLAIN_REPLY
        if plain and not _MENTION.search(message.text)
        else 0.65
        if parent is before
        else 1
    )
