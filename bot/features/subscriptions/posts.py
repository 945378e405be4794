"""What every post to a subscriber has in common."""

from dataclasses import replace

from bot.core.commands.direct_views import title_of
from bot.core.publish import Draft
from bot.core.views.text import italic, line
from engine.views import Paragraph
from storage.outbox import Echo
from storage.rooms import Room
from storage.subscriptions import Subscription


def room_line(room: Room) -> Paragraph:
    """A direct chat can hold the posts of several rooms."""
    return line(italic(title_of(room)))


def addressed(draft: Draft, to: Subscription) -> Draft:
    """The subscriber's own copy. As an echo of them, it goes when they opt out or are banned."""
    post = replace(draft.post, key=f"{draft.post.key} {to.member}", private_to=to.reader)
    readers = [replace(reader, member=to.reader) for reader in draft.readers]
    echo = Echo(to.member, None)
    return replace(draft, post=post, readers=readers, owner=to.reader, echo=echo, feed=to.feed)
