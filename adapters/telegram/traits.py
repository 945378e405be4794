"""Telegram's traits."""

import re

from adapters.telegram import ids
from adapters.telegram.settings import TelegramSettings
from adapters.traits import Traits


def _spellings(room_id: str) -> set[str]:
    """People write a supergroup's id as -100 and its digits, which drops a short one's zeros."""
    return {room_id, re.sub(r"(?<=^telegram:-100)0+", "", room_id)}


def _own_id(settings: TelegramSettings) -> str:
    """A token starts with its bot's id."""
    return settings.token.get_secret_value().strip().partition(":")[0]


TRAITS = Traits(
    opens_past=True,
    subscriber_pause=0.1,  # a third of the 30 posts a second that a bot may send
    member_ids=r"(?:channel)?[0-9]+",
    split_author=ids.split_author,
    shares_message_ids=ids.is_supergroup,
    spellings=_spellings,
    own_id=_own_id,
)
