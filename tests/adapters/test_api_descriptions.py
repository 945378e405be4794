"""The stand-ins check their traffic only where a copy of the API's description is at hand.

Without it these tests are skipped, so that the run's summary says what went unchecked.
"""

import pytest

from tests.adapters.discord import spec as discord
from tests.adapters.telegram import spec as telegram


def needs(path):
    reason = f"the stand-in's traffic is NOT checked against the API, as {path} is missing"
    return pytest.mark.skipif(not path.exists(), reason=reason)


@needs(telegram.PATH)
def test_telegram_traffic_is_checked():
    assert telegram.call_faults("sendMessage", {"chat_id": 1.5, "txt": "a"}, None) == [
        "sendMessage.txt is unknown",
        "sendMessage.chat_id is no Integer",
        "sendMessage.text is missing",
    ]


@needs(discord.SPEC)
def test_discord_traffic_is_checked():
    def faults(content):
        path = "/channels/{channel_id}/messages"
        return discord.violations("POST", path, {"content": content}, 200, None)

    assert faults("hello") == []
    assert "$.content" in faults(5)[0]
