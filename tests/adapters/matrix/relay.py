"""Stands between the bot and Synapse, to cause the failures that Synapse will not."""

from contextlib import asynccontextmanager

import aiohttp
from aiohttp import web
from aiohttp.test_utils import RawTestServer
from yarl import URL


class Relay:
    def __init__(self, upstream, session):
        self.url = ""
        self.sends_dates = True
        self._upstream = upstream
        self._session = session
        self._plans = {}

    def plan(self, path_part, *outcomes):
        """What befalls the next matching requests: "pass", "lose answer" or (status, body)."""
        self._plans[path_part] = list(outcomes)

    async def handle(self, request):
        plans = (plan for part, plan in self._plans.items() if plan and part in request.path)
        outcome = next(plans, ["pass"]).pop(0)
        if isinstance(outcome, tuple):
            return web.json_response(outcome[1], status=outcome[0])
        url = URL(self._upstream + request.raw_path, encoded=True)
        headers = {k: v for k, v in request.headers.items() if k == "Authorization"}
        data = await request.read()
        async with self._session.request(request.method, url, headers=headers, data=data) as answer:
            body = await answer.read()
        if outcome == "lose answer":
            request.transport.abort()
        response = web.Response(body=body, status=answer.status, content_type="application/json")
        if not self.sends_dates:
            response.headers["Date"] = ""  # aiohttp would fill in a missing one
        return response


@asynccontextmanager
async def open_relay(upstream):
    async with aiohttp.ClientSession() as session:
        relay = Relay(upstream, session)
        async with RawTestServer(relay.handle, host="127.0.0.1") as server:
            relay.url = f"http://127.0.0.1:{server.port}"
            yield relay
