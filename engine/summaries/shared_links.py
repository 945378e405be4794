"""The web links of a period that drew the most talk."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from engine.messages import Kind, Message
from engine.spoilers import labelled
from engine.summaries.brief import Item
from engine.summaries.passages import ADDRESS, READ_CHARACTERS, bare_address
from engine.summaries.titles import Title

LINK_CHARACTERS = 60
NEAR = 3  # replies from a link's message, after which the talk has moved on
OPENING = 3  # messages; a link further down is an aside, and the talk below it is not about it
LEAST_PEOPLE = 3  # besides the sharer, so that the bot does not pass on an advert that was ignored
# Pictures, pasted code, invitations, and links to the chat itself.
_NOT_READING = re.compile(
    r"\.(?:png|jpe?g|gif|webp|mp4)\b|^(?:localhost|[\d.]+(?:[:/]|$))|[\[@█]|(?:^|\.)(?:tenor|giphy"
    r"|klipy|imgur|gyazo|prnt|prntscr|pastebin|codepen|jsfiddle"
    r"|x|twitter|discord|discordapp|gitter|t|matrix)\.\w+(?:/|$)",
    re.I,
)


class SharedLink(NamedTuple):
    message: Message  # the first that holds it
    address: str  # shortened, to be shown
    people: int  # others who replied to it, or shared it too


def discussed_links(items: Sequence[Item], shown: Sequence[Title] = ()) -> list[SharedLink]:
    """The most discussed first, without those that a title in `shown` spells out."""
    first: dict[str, Message] = {}
    people: defaultdict[str, set[str]] = defaultdict(set)
    for item in (each for each in items if not each.score.small_talk and not each.continued):
        for place, message in enumerate(item.new):
            if address := next(_addresses(message), None):
                people[address].add(message.author)
                # Under a question, the talk is about the question.
                if place < OPENING and "?" not in ADDRESS.sub("", message.text):
                    first.setdefault(address, message)
                    people[address] |= _repliers(item, message)
    found = [
        SharedLink(message, bare_address(address, LINK_CHARACTERS), len(people[address]) - 1)
        for address, message in first.items()
    ]
    found.sort(key=lambda each: -each.people)
    return [
        link
        for link in found
        if link.people >= LEAST_PEOPLE
        if not any(title.text.startswith(link.address.removesuffix("…")) for title in shown)
    ]


def _addresses(message: Message) -> Iterator[str]:
    if message.kind is Kind.MESSAGE and "://" in message.text and "```" not in message.text:
        for found in ADDRESS.finditer(labelled(message.text[:READ_CHARACTERS])):
            if not _NOT_READING.search(bare_address(found[0], READ_CHARACTERS)):
                yield found[0].partition("#")[0].rstrip("/.,")


def _repliers(item: Item, shared: Message) -> set[str]:
    depths, people = {shared.id: 0}, set()
    for message, link, _ in item.placed:
        if (depth := depths.get(link.parent or "", NEAR)) < NEAR and message.kind is Kind.MESSAGE:
            depths[message.id] = depth + 1
            people.add(message.author)
    return people
