"""Receives the updates that Telegram pushes."""

import asyncio
import logging
import secrets

from aiohttp import web

from adapters.platform import SendError
from adapters.telegram.connection import Connection, Rejected
from adapters.telegram.intake import Intake
from adapters.telegram.settings import TelegramSettings
from adapters.telegram.translation import UPDATE_KINDS
from engine.errors import UserError

log = logging.getLogger(__name__)

SECRET_HEADER = "X-Telegram-Bot-Api-Secret-Token"
LOOK_SECONDS = 30


async def serve(connection: Connection, intake: Intake, settings: TelegramSettings) -> None:
    """The webhook stays set afterwards, so that Telegram holds updates while the bot is down."""
    secret = settings.webhook_secret.get_secret_value() or secrets.token_urlsafe(32)

    async def receive(request: web.Request) -> web.Response:
        offered = request.headers.get(SECRET_HEADER, "")
        if not (offered.isascii() and secrets.compare_digest(offered, secret)):
            return web.Response(status=403)
        try:
            update = await request.json()
        except ValueError:
            return web.Response(status=400)
        try:
            await intake.take([update])
        except Exception as error:
            log.warning("An update was not stored, so Telegram keeps it: %s", type(error).__name__)
            return web.Response(status=503)
        return web.Response()

    application = web.Application()
    # Any path, since the proxy in front may or may not rewrite it.
    application.router.add_post("/{path:.*}", receive)
    runner = web.AppRunner(application, access_log=None, shutdown_timeout=5)
    await runner.setup()
    try:
        await intake.outages.listening()
        await _listen(runner, settings)
        await _register(connection, settings.webhook_url, secret)
        await _watch_backlog(connection, intake)
    finally:
        await runner.cleanup()


async def _watch_backlog(connection: Connection, intake: Intake) -> None:
    """Poll the size of Telegram's backlog. Each answer also checks the clock, even when quiet."""
    while True:
        try:
            state = await connection.call(lambda bot: bot.get_webhook_info())
        except SendError:
            intake.outages.interrupted()
        else:
            intake.live = not state.pending_update_count
            await intake.outages.listening()
        await asyncio.sleep(LOOK_SECONDS)


async def _listen(runner: web.AppRunner, settings: TelegramSettings) -> None:
    host, port = settings.webhook_host, settings.webhook_port
    try:
        await web.TCPSite(runner, host, port).start()
    except OSError:
        raise UserError(
            f"The Telegram webhook cannot listen on {host}:{port}. "
            "Free that port, or change telegram.webhook_host or telegram.webhook_port."
        ) from None


async def _register(connection: Connection, url: str, secret: str) -> None:
    try:
        await connection.call(
            lambda bot: bot.set_webhook(url, allowed_updates=UPDATE_KINDS, secret_token=secret)
        )
    except Rejected:
        raise UserError(
            "Telegram refused the webhook. Set telegram.webhook_url to a public HTTPS address on "
            "port 443, 80, 88 or 8443, and keep telegram.webhook_secret to A-Z, a-z, 0-9, _ and -."
        ) from None
