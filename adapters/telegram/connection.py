"""Calls to the Bot API, with each failure sorted by what the caller may do about it."""

import logging
import warnings
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager
from datetime import timedelta
from typing import TypeVar

import httpx
from telegram import Bot, Message, error
from telegram.request import HTTPXRequest

from adapters.clock import clock
from adapters.platform import MaybeSent, Refused, RetryLater, SendError
from adapters.telegram.ids import NAME
from adapters.telegram.settings import TelegramSettings

Result = TypeVar("Result")

_NEVER_LEFT = (httpx.ConnectError, httpx.ConnectTimeout, httpx.PoolTimeout, httpx.ProxyError)


class Rejected(Refused):
    """Telegram said no. Its own words may quote the request, so they are never shown."""

    def __init__(self, reason: str, description: str) -> None:
        super().__init__(reason)
        self._description = description.lower()

    def says(self, *phrases: str) -> bool:
        return any(phrase in self._description for phrase in phrases)


class BadToken(Refused):
    """Telegram knows no such token."""


class NotFound(BadToken):
    """A 404: a malformed token, an unknown method, or a proxy whose server is away."""


class Unreachable(RetryLater):
    """The request never left."""


class Migrated(Refused):
    def __init__(self, chat: int) -> None:
        super().__init__("the group became a supergroup")
        self.chat = chat


class Connection:
    def __init__(self, settings: TelegramSettings) -> None:
        # httpx logs each URL, which holds the token. The client library logs whole messages,
        # even at its highest level.
        logging.getLogger("httpx").setLevel(logging.WARNING)
        logging.getLogger("telegram").setLevel(logging.CRITICAL + 1)
        # Updates are fetched raw on purpose: see `polling`.
        warnings.filterwarnings("ignore", "Please use 'Bot.get_updates'")
        # Loading the certificates is slow, so every reopening shares them.
        options = {"verify": httpx.create_ssl_context(), "event_hooks": {"response": [_read_date]}}
        self._request = HTTPXRequest(read_timeout=15, httpx_kwargs=options)
        self._bot = Bot(
            settings.token.get_secret_value(),
            base_url=f"{settings.api_url.rstrip('/')}/bot",
            request=self._request,
            get_updates_request=self._request,
        )
        self._holders = 0
        self.breaks = 0  # counts the calls that found the server away

    @asynccontextmanager
    async def held_open(self) -> AsyncIterator[None]:
        """The last holder closes the sockets, so a send works before, during and after a run."""
        self._holders += 1
        try:
            await self._request.initialize()
            yield
        finally:
            self._holders -= 1
            if not self._holders:
                await self._request.shutdown()

    async def call(
        self, method: Callable[[Bot], Awaitable[Result]], *, repeatable: bool = True
    ) -> Result:
        """Raises only `SendError`. `repeatable` says that doing it twice would be harmless."""
        async with self.held_open():
            try:
                result = await method(self._bot)
                if isinstance(result, Message):
                    clock.witness(NAME, result.edit_date or result.date, live=True)
                return result
            except error.TelegramError as cause:
                failure = _sorted(cause)
            except (AttributeError, KeyError, TypeError, ValueError):
                failure = MaybeSent("Telegram's answer could not be read")
        if not isinstance(failure, Refused) and not getattr(failure, "seconds", None):
            self.breaks += 1
        # Raised out here so that the library's error, which may hold the token, is not chained.
        raise RetryLater(str(failure)) if repeatable and isinstance(failure, MaybeSent) else failure


async def _read_date(response: httpx.Response) -> None:
    """A self-hosted Bot API server sends none, which leaves only the dates of messages."""
    clock.read_header(NAME, response.headers.get("Date"))


def _sorted(cause: error.TelegramError) -> SendError:
    match cause:
        case error.RetryAfter(retry_after=wait):
            seconds = wait.total_seconds() if isinstance(wait, timedelta) else wait
            return RetryLater("Telegram's rate limit was reached", seconds)
        case error.ChatMigrated():
            return Migrated(cause.new_chat_id)
        # The library raises the same error for a 401 and a 404, and rewords it for raw requests.
        case error.InvalidToken() if "Unauthorized" in f"{cause} {cause.__cause__}":
            return BadToken("Telegram does not know the token")
        case error.InvalidToken():
            return NotFound("the Bot API server answered 404")
        case error.Conflict():
            return Refused("another program takes this bot's updates: stop it, or use a new token")
        case error.Forbidden():
            return Rejected("the bot is blocked, or not in the chat", cause.message)
        case error.BadRequest():  # a kind of NetworkError, so it must come first
            return Rejected("Telegram refused the request", cause.message)
        case error.NetworkError() if isinstance(cause.__cause__, _NEVER_LEFT):
            return Unreachable("Telegram cannot be reached")
        case error.NetworkError() if not _unanswered(cause):
            return RetryLater("Telegram's server failed")
    return MaybeSent("Telegram's answer did not arrive")


def _unanswered(cause: error.NetworkError) -> bool:
    """Whether we, or a proxy on the way, stopped waiting for a request that had been sent."""
    return isinstance(cause.__cause__, httpx.HTTPError) or "Gateway Timeout" in cause.message
