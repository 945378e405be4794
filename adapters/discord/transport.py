"""Logging in to Discord, and what its failures mean to the bot."""

import asyncio
import logging
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, contextmanager
from typing import Any

import aiohttp
import discord
import yarl
from discord.gateway import DiscordWebSocket
from discord.http import MultipartParameters, Route
from discord.webhook.async_ import async_context

from adapters.clock import clock
from adapters.discord.ids import NAME
from adapters.discord.settings import DiscordSettings
from adapters.platform import Refused, RetryLater
from engine.errors import UserError

log = logging.getLogger(__name__)

TOKEN_FIX = "reset it on the developer portal's Bot page and set UNBRAID_DISCORD__TOKEN"
INTENT_FIX = "turn on Message Content Intent on the developer portal's Bot page"
LOGIN_WAIT = 10.0
SPARE_SESSIONS = 10
AUTHENTICATION_FAILED = 4004

# Discord's error codes.
UNKNOWN_CHANNEL = 10003
UNKNOWN_MESSAGE = 10008
UNKNOWN_WEBHOOK = 10015
INVALID_WEBHOOK_TOKEN = 50027
THREAD_ARCHIVED = 50083
REPLY_NEEDS_HISTORY = 160002


class Rejected(Refused):
    """Discord answered that the request can never work."""

    def __init__(self, status: int, code: int) -> None:
        super().__init__(f"Discord answered {status}, code {code}")
        self.status = status
        self.code = code


class Unconfirmed(RetryLater):
    """The request left, and no answer says whether it took effect."""


@contextmanager
def send_errors() -> Iterator[None]:
    """Turn failures into `SendError`s. Their own text is dropped: it can hold a token's URL."""
    try:
        yield
    except discord.RateLimited as error:
        raise RetryLater("Discord's rate limit was reached", error.retry_after) from None
    except discord.HTTPException as error:
        if error.status == 429:
            wait = float(error.response.headers.get("Retry-After", 60))
            raise RetryLater("Discord's rate limit was reached", wait) from None
        if error.status >= 500:
            raise Unconfirmed(f"Discord answered {error.status}") from None
        if error.status == 401 and error.code != INVALID_WEBHOOK_TOKEN:
            raise RetryLater("Discord rejected the token", 600) from None
        raise Rejected(error.status, error.code) from None
    except (aiohttp.ClientConnectorError, discord.GatewayNotFound):
        raise RetryLater("Discord cannot be reached") from None
    except (aiohttp.ClientError, OSError) as error:
        raise Unconfirmed(f"the connection to Discord failed: {type(error).__name__}") from None


def _above_debug(record: logging.LogRecord) -> bool:
    return record.levelno > logging.DEBUG


def prepare_library(settings: DiscordSettings) -> None:
    """Set what discord.py keeps process-wide. Call it before making a client."""
    # Their debug lines hold whole messages and the tokens of interactions.
    for name in ("discord.http", "discord.gateway", "discord.webhook.async_"):
        logging.getLogger(name).addFilter(_above_debug)
    discord.VoiceClient.warn_nacl = discord.VoiceClient.warn_dave = False
    if settings.api_url:
        Route.BASE = f"{settings.api_url.rstrip('/')}/api/v10"


def checking_the_clock() -> aiohttp.TraceConfig:
    """For a client's `http_trace`."""

    async def read_date(_: object, __: object, request: aiohttp.TraceRequestEndParams) -> None:
        clock.read_header(NAME, request.response.headers.get("Date"))

    trace = aiohttp.TraceConfig()
    trace.on_request_end.append(read_date)
    return trace


async def log_in(client: discord.Client, settings: DiscordSettings) -> None:
    token = settings.token.get_secret_value() if settings.token else ""
    try:
        with send_errors():
            await client.login(token)
    # aiohttp raises ValueError for a token that cannot be a header.
    except (discord.LoginFailure, ValueError):
        raise UserError(f"Discord rejected the token: {TOKEN_FIX}.") from None


async def listen(client: discord.Client, settings: DiscordSettings) -> None:
    """Stay on the gateway; the library resumes by itself after ordinary interruptions."""
    with send_errors():
        # `fetch_session_start_limits` would drop the address and the number of shards.
        shards, url, sessions = await client.http.get_bot_gateway()
    if settings.api_url:
        # The library dials this address when it has to start a session afresh.
        DiscordWebSocket.DEFAULT_GATEWAY = yarl.URL(url)
    if sessions["remaining"] < shards + SPARE_SESSIONS:
        # Discord resets the token of a bot that uses up the day's sessions, as in a crash loop.
        seconds = sessions["reset_after"] / 1000
        log.warning("Discord: few sessions are left for today; waiting %.0f s", seconds)
        await asyncio.sleep(seconds)
    try:
        with send_errors():
            await client.connect()
    except discord.PrivilegedIntentsRequired:
        raise UserError(f"Discord withholds the text of messages: {INTENT_FIX}.") from None
    except discord.ConnectionClosed as closed:
        if closed.code == AUTHENTICATION_FAILED:
            raise UserError(f"Discord rejected the token: {TOKEN_FIX}.") from None
        raise
    raise RetryLater("Discord closed the gateway")


async def _no_blind_retry(response: aiohttp.ClientResponse) -> None:
    """Raise on a server error, or discord.py would retry and could duplicate a follow-up."""
    if response.status >= 500:
        response.release()
        raise discord.DiscordServerError(response, None)


class Rest:
    """The REST API. It outlives each connection, and makes callers wait briefly for the next."""

    def __init__(self) -> None:
        self._open = asyncio.Event()
        self._client: discord.Client
        self._session: aiohttp.ClientSession
        self._webhooks = async_context.get()

    @asynccontextmanager
    async def through(self, client: discord.Client) -> AsyncIterator[None]:
        async with aiohttp.ClientSession(raise_for_status=_no_blind_retry) as self._session:
            self._client = client
            self._open.set()
            try:
                yield
            finally:
                self._open.clear()

    @asynccontextmanager
    async def client(self) -> AsyncIterator[discord.Client]:
        """The logged-in client. Inside the block, its failures become `SendError`s."""
        try:
            async with asyncio.timeout(LOGIN_WAIT):
                await self._open.wait()
        except TimeoutError:
            raise RetryLater("not connected to Discord") from None
        client = self._client
        try:
            with send_errors():
                yield client
        except RuntimeError:
            if not client.is_closed():
                raise
            raise RetryLater("the connection to Discord was closed") from None

    async def webhook(
        self, method: str, token: str, path: str = "", body: MultipartParameters | None = None
    ) -> Any:
        """A request in the name of an interaction.

        `discord.Interaction` is of no use here: it does not survive a restart, and cannot turn
        off link previews when it fills in a deferred answer.
        """
        payload, multipart, files = body or (None, None, None)
        async with self.client() as client:
            route = Route(
                method,
                "/webhooks/{webhook_id}/{webhook_token}" + path,
                webhook_id=client.application_id,
                webhook_token=token,
            )
            return await self._webhooks.request(
                route, self._session, payload=payload, multipart=multipart, files=files
            )
