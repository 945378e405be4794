"""Serves the stand-in on loopback, records its requests, and makes them fail on demand."""

import asyncio
import copy
import json
import re
from contextlib import asynccontextmanager
from dataclasses import dataclass
from functools import partial

from aiohttp import web

from tests.adapters.discord import spec
from tests.adapters.discord.stand_in_routes import ROUTES, ApiError, Routes, require


@dataclass
class Fault:
    pattern: str
    outcome: int | str | asyncio.Event  # a status, "drop", or an event to wait for
    skip: int
    applied: bool
    retry_after: float


def reply(status, body, headers=None):
    # discord.py reads JSON only from exactly this type, and a 429 without Via as a ban.
    headers = {"Content-Type": "application/json", "Via": "1.1 stand-in"} | (headers or {})
    return web.Response(status=status, body=json.dumps(body).encode(), headers=headers)


class Api:
    def __init__(self, server):
        self.server = server
        self.routes = Routes(server)
        self.requests = []  # "METHOD /path", and the body
        self.refusals = []
        self.violations = []
        self.validating = True
        self._faults = []

    def fail(self, pattern, outcome, skip=0, applied=False, retry_after=0.01):
        """Spoil one request that matches, after `skip` others. An applied one takes effect."""
        self._faults.append(Fault(pattern, outcome, skip, applied, retry_after))

    def bodies(self, pattern):
        return [body for line, body in self.requests if re.search(pattern, line)]

    @asynccontextmanager
    async def serving(self):
        app = web.Application(client_max_size=10 * 2**20)
        app.router.add_get("/gateway", self.server.gateway.serve)
        for method, path, handler in ROUTES:
            app.router.add_route(method, f"/api/v10{path}", partial(self._handle, path, handler))
        app.router.add_route("*", "/{rest:.*}", self._unknown)
        runner = web.AppRunner(app, access_log=None, shutdown_timeout=0.1)
        await runner.setup()
        await web.TCPSite(runner, "127.0.0.1", 0).start()
        port = runner.addresses[0][1]
        self.server.url = f"http://127.0.0.1:{port}"
        self.server.gateway_url = f"ws://127.0.0.1:{port}/gateway"
        try:
            yield
        finally:
            await runner.cleanup()
        assert self.violations == []

    async def _unknown(self, request):
        self.violations.append(f"no such route: {request.method} {request.path}")
        return reply(404, {"message": "Not Found", "code": 0})

    async def _handle(self, path, handler, request):
        body, sizes = await _read(request)
        line = f"{request.method} {request.path.removeprefix('/api/v10')}"
        self.requests.append((line, body))
        fault = self._take_fault(line)
        if fault and isinstance(fault.outcome, asyncio.Event):
            await fault.outcome.wait()
            fault = None
        if fault is None or fault.applied:
            response = await self._answer(path, handler, request, body, sizes)
        if fault is None:
            return response
        if fault.outcome == "drop":
            request.transport.abort()
            return web.Response()
        return reply(fault.outcome, {"message": "No", "code": 0, "retry_after": fault.retry_after})

    def _take_fault(self, line):
        fault = next((each for each in self._faults if re.search(each.pattern, line)), None)
        if fault and fault.skip:
            fault.skip -= 1
            return None
        if fault:
            self._faults.remove(fault)
        return fault

    async def _answer(self, path, handler, request, body, sizes):
        arguments = {**request.match_info, **request.query}
        if body is not None:
            arguments["body"] = copy.deepcopy(body)
        for index, size in enumerate(sizes):
            arguments["body"]["attachments"][index]["size"] = size
        try:
            authorised = request.headers.get("Authorization") == f"Bot {self.server.token}"
            require(authorised or "_token}" in path, 401, 0)
            status, result = 200, await handler(self.routes, **arguments)
        except ApiError as error:
            status, result = error.status, {"message": "No", "code": error.code}
            self.refusals.append(error.code)
        if self.validating:
            self.violations += spec.violations(request.method, path, body, status, result)
        return web.Response(status=204) if result is None else reply(status, result)


async def _read(request):
    """The request's JSON, and the size of each file that came with it."""
    if request.content_type != "multipart/form-data":
        return (await request.json() if request.can_read_body else None), []
    fields = [await part.read() async for part in await request.multipart()]
    return json.loads(fields[0]), [len(file) for file in fields[1:]]
