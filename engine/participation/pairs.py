"""Adjacency pairs: a message and another member's fitting reply, told by their dialogue acts."""

from enum import StrEnum

from engine.acts.act import Act
from engine.participation.talk import Talk


class Pair(StrEnum):
    ANSWER = "question, answer"
    ACCEPTANCE = "request, acceptance"
    REFUSAL = "request, refusal"
    AGREEMENT = "statement, agreement"
    DISAGREEMENT = "statement, disagreement"
    THANKS = "help, thanks"
    GREETING = "greeting, greeting"
    PARDON = "apology, pardon"


_PAIRS = {
    (Act.QUESTION, Act.ANSWER): Pair.ANSWER,
    (Act.REQUEST, Act.AGREEMENT): Pair.ACCEPTANCE,
    (Act.REQUEST, Act.DISAGREEMENT): Pair.REFUSAL,
    (Act.STATEMENT, Act.AGREEMENT): Pair.AGREEMENT,
    (Act.STATEMENT, Act.DISAGREEMENT): Pair.DISAGREEMENT,
    (Act.STATEMENT, Act.THANKS): Pair.THANKS,
    (Act.REQUEST, Act.THANKS): Pair.THANKS,
    (Act.GREETING, Act.GREETING): Pair.GREETING,
    (Act.APOLOGY, Act.AGREEMENT): Pair.PARDON,
}


def find_pairs(talk: Talk) -> list[Pair | None]:
    """For each message, the pair that it completes."""
    firsts = (talk.acts[parent] for parent in talk.parents.tolist())
    return [
        _PAIRS.get((first, act.after(first))) if exchange else None
        for first, act, exchange in zip(firsts, talk.acts, talk.exchanges.tolist(), strict=True)
    ]
