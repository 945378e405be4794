"""A webhook cannot reply, so proxy bots such as PluralKit link to the parent from an embed."""

import re

from adapters.discord import ids

_OPENING_LINK = re.compile(r"\**\[(?:reply to:?|\(click to see attachment\))\]\((\S+?)\)", re.I)


def parent_in(description: str) -> str | None:
    """The id of the message that an embed's description marks as replied to.

    The rest of such an embed quotes the parent, and is not the sender's text.
    """
    link = _OPENING_LINK.match(description)
    named = ids.read_permalink(link[1]) if link else None
    return str(named[2]) if named else None
