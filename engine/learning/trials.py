"""Asks the linker for a room's native replies, a quarter at a time."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from engine.links.chat import link_chat
from engine.links.model import LinkModel
from engine.links.published.linker import Method
from engine.links.settings import WINDOW
from engine.messages import Link, Message

ROUNDS = 4  # the other replies stay in view, as they are when the bot links a real message


class Trial(NamedTuple):
    message: Message
    link: Link  # what the linker made of the message without its reply marker
    parent: str  # the truth
    earlier: Sequence[Message]  # the lane's latest messages before it
    links: Sequence[Link] = ()  # theirs


def try_replies(
    model: LinkModel,
    messages: Sequence[Message],
    rounds: int = ROUNDS,
    method: Method | None = None,
) -> list[Trial]:
    """One room's trials, in the order of its messages."""
    ids = {(message.lane, message.id) for message in messages}  # a lane's root is no candidate
    replies = [(m.id, m.reply_to) for m in messages if m.reply_to and (m.lane, m.reply_to) in ids]
    trials = {}
    for turn in range(min(rounds, len(replies))):
        hidden = dict(replies[turn::ROUNDS])
        chat = [replace(m, reply_to=None) if m.id in hidden else m for m in messages]
        lanes: dict[str, list[tuple[Message, Link]]] = defaultdict(list)
        for message, link in link_chat(model, chat, method, hindsight=False):
            lane = lanes[message.lane]
            if message.id in hidden:
                window = lane[-WINDOW:]
                earlier, links = [each for each, _ in window], [each for _, each in window]
                trials[message.id] = Trial(message, link, hidden[message.id], earlier, links)
            lane.append((message, link))
    return [trials[message_id] for message_id, _ in replies if message_id in trials]
