"""Optional `/health` and Prometheus `/metrics` endpoints. They name no room and no member."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from aiohttp import web
from prometheus_client import CONTENT_TYPE_LATEST, generate_latest

from bot.core.metrics import Metrics
from engine.errors import UserError


@asynccontextmanager
async def serve_monitoring(metrics: Metrics, host: str, port: int) -> AsyncIterator[None]:
    async def health(_: web.Request) -> web.Response:
        state = {"storage": metrics.storing, **metrics.running}
        return web.json_response(state, status=200 if all(state.values()) else 503)

    async def figures(_: web.Request) -> web.Response:
        body = generate_latest(metrics.registry)
        return web.Response(body=body, headers={"Content-Type": CONTENT_TYPE_LATEST})

    application = web.Application()
    application.add_routes([web.get("/health", health), web.get("/metrics", figures)])
    runner = web.AppRunner(application, access_log=None)
    await runner.setup()
    try:
        try:
            await web.TCPSite(runner, host, port).start()
        except OSError as error:
            cause = f"cannot listen on {host}:{port} ({error.strerror})"
            raise UserError(f"{cause}; change UNBRAID_MONITORING__PORT") from None
        yield
    finally:
        await runner.cleanup()
