"""Which messages ask something that a stranger could answer, on any day and without context."""

import re
from datetime import timedelta

from engine.acts.act import Act
from engine.acts.cues import any_of
from engine.answers.phrases import gist, subject_words
from engine.messages import Kind, Link, Message, Source

TRUSTED_LINK = 0.5  # under this, a question is not taken as part of the exchange before it
FRESH_START = timedelta(minutes=10)
SURE = 0.5  # the chance that an answer needs to be offered to another asker
LONGEST_QUESTION = 450  # characters; a longer one describes a case of its own
LONGEST_STATEMENT = 200  # a longer text that asks nothing is an announcement
SELF_EXPLAINING = 6  # subject words, with which "this" or "and" no longer needs context

# The answer would be out of date, or is about people.
_PASSING = re.compile(
    any_of(
        r"today|tonight|tomorrow|yesterday|right now|this (?:morning|evening|week|weekend)",
        r"(?:is|are) (?:\w+ ){1,3}(?:down|up)(?= for|\W*$)|any (?:updates?|news|progress|eta)",
        r"how are you|how's it going|how is everyone|what's up|how was your",
        r"(?:any|some)(?:one|body) (?:here|around|online)\W*$",
        r"сегодня|завтра|вчера|как дела|ваканси\w+|резюме|heute|aujourd'hui|demain|hoy|mañana",
    )
)
# Words that point at another message, a picture or a person, or that only poll the room.
_POINTING = re.compile(
    any_of(
        r"this|that(?= \w+\W*$|\W*$)|these|here|above|he|she|(?:are|did|have) you",
        r"(?:do|does|did|will|has|have|are|can) (?:it|they)|any(?:one|body) (?:else|used?|tried)",
        r"эт(?:о|от|а|и|у|ого|ой|ом|им)|так(?:ое|ой|ая|ие)?|тут|там|здесь|вот|он[аои]?|ты|тебя|вы",
        r"вас|юзал|пробовал|настраивал|пользовался",
    )
)
_CLAUSE_END = re.compile(r"[,.?!] ")  # a later "this" points at the message's own first clause
_GOING_ON = re.compile(
    any_of(r"and|but|or|so|oh|ah|hm+|yeah|yes|no|lol|а|и|но|или|ну|ага|да|нет|хм|э|то есть|про")
)
_NEED = re.compile(
    any_of(
        r"need|want|would like|i'd like|trying to|looking for|can't|cant|cannot|won't|fails?",
        r"keeps \w+ing|error|нужн[оаы]|нужен|хочу|ищу|пытаюсь|не могу|ошибк\w",
        r"brauche|möchte|cherche|voudrais|necesito|quiero|preciso",
    )
)
FAILED = re.compile(
    any_of(
        r"(?:didn't|didnt|did not|doesn't|doesnt|does not) (?:work|help|fix)|no (?:luck|change)",
        r"still (?:not|no|the same|fails?|broken|get\w*|doesn't|can't|won't)|not working",
        r"already tried|tried that|not what i|same (?:error|result)",
        r"не (?:помог\w*|работает|сработало|получилось|получается|подходит|то)|вс[её] равно",
        r"уже пробовал\w*|geht nicht|funktioniert nicht|marche pas|no funcion\w+|não funcion\w+",
    )
)
# Words that turn a heading, such as "Backing up a mailbox", into a remark.
_REMARK = re.compile(
    "!|" + any_of(r"^(?:i|works|looks|sounds|seems)|we|you|it's|that's|was|were|lol|just|great")
)


def is_fresh_start(link: Link, pause: timedelta | None) -> bool:
    """Whether a question opens an exchange, given the time since its parent, if that is known.

    The linker likes to join a question to an old one that resembles it, which is just the case
    that matters here. So a guess across a pause does not count.
    """
    guessed = link.source is Source.INFERRED
    return link.parent is None or (guessed and (pause is None or pause >= FRESH_START))


def is_worth_repeating(answer: str, certainty: float) -> bool:
    """Whether an answer is sure enough, and says enough, to be shown to someone else."""
    if certainty == 1:
        return bool(answer.strip())
    return certainty >= SURE and (len(subject_words(answer)) >= 2 or "://" in answer)


def could_ask(link: Link, pause: timedelta | None) -> bool:
    """The cheap half of `stands_alone`, which spares the tagger most messages."""
    doubtful = link.source is Source.INFERRED and link.confidence < TRUSTED_LINK
    return doubtful or is_fresh_start(link, pause)


def stands_alone(message: Message, link: Link, pause: timedelta | None, act: Act) -> bool:
    """Also true of a need or a heading that opens a thread, which asks without a question."""
    if message.kind is not Kind.MESSAGE or not could_ask(link, pause):
        return False
    if act not in (Act.QUESTION, Act.STATEMENT, Act.REQUEST):
        return False
    text, opens = gist(message.text).lower(), is_fresh_start(link, pause)
    if act is Act.QUESTION:
        fits = len(text) <= LONGEST_QUESTION
    else:
        fits = opens and "://" not in message.text and _is_wish(message.text, text)
    if not fits or _PASSING.search(text):
        return False
    subject = len(subject_words(message.text))
    leans = _POINTING.search(_CLAUSE_END.split(text)[0]) or _GOING_ON.match(message.text.lower())
    return subject >= (SELF_EXPLAINING if leans else 2 if opens else 3)


def _is_wish(original: str, text: str) -> bool:
    if len(text) > LONGEST_STATEMENT:
        return False
    # Only in English can `_REMARK` tell the two apart.
    heading = original[:1].isupper() and text.isascii() and not _REMARK.search(text)
    return heading or bool(_NEED.search(text) or FAILED.search(text))
