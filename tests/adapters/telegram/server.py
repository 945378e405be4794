"""A stand-in for the Bot API's transport: requests, injected faults and the update queue."""

import asyncio
import json
from collections import defaultdict, deque
from contextlib import asynccontextmanager, suppress

from aiohttp import web

from tests.adapters.telegram import spec

TOKEN = "4242:stand-in-token_0123456789"
TEXT_FIELDS = {
    "language_code",
    "name",
    "text",
    "caption",
    "parse_mode",
    "callback_query_id",
    "url",
    "secret_token",
}
DEFAULT_KINDS = ("message", "edited_message", "callback_query", "my_chat_member", "channel_post")
PASS = "answer as usual"
DROP = "do the work, then drop the connection"


class ApiError(Exception):
    def __init__(self, status, description, **parameters):
        self.status = status
        self.body = {"ok": False, "error_code": status, "description": description}
        if parameters:
            self.body["parameters"] = parameters


def bad(description, **parameters):
    return ApiError(400, f"Bad Request: {description}", **parameters)


def flood(seconds):
    return ApiError(429, f"Too Many Requests: retry after {seconds}", retry_after=seconds)


class Server:
    def __init__(self):
        self.url = None
        self.round_trip = 0  # seconds
        self.sends_dates = True  # a self-hosted Bot API server sends no Date header
        self.methods = {
            "getUpdates": self._get_updates,
            "setWebhook": self._set_webhook,
            "deleteWebhook": self._delete_webhook,
            "getWebhookInfo": self._get_webhook_info,
        }
        self.calls = defaultdict(list)
        self.pending = []  # updates that the bot has not confirmed
        self.kinds = DEFAULT_KINDS
        self.webhook = {}
        self.webhook_errors = {}
        self.next_update = 1000
        self._faults = defaultdict(deque)
        self._violations = []
        self._changed = asyncio.Event()

    def fail(self, method, *faults):
        """The next calls each meet an `ApiError`, a response, DROP, PASS or an event to await."""
        self._faults[method].extend(faults)

    def push(self, kind, payload, valid=True):
        if kind not in self.kinds:
            return
        update = {"update_id": self.next_update, kind: payload}
        self.next_update += 1
        if valid:
            self._violations += spec.value_faults(update, ["Update"], "update")
        self.pending.append(update)
        self._notify()

    async def wait_for(self, condition):
        """Wakes on every call and update, so that it can also be used to measure delays."""
        async with asyncio.timeout(60):
            while not (value := condition()):
                await self._changed.wait()
        return value

    @asynccontextmanager
    async def serving(self):
        application = web.Application(client_max_size=50_000_000)
        application.router.add_post("/bot{token}/{method}", self._handle)
        runner = web.AppRunner(
            application, access_log=None, shutdown_timeout=0.01, handler_cancellation=True
        )
        await runner.setup()
        await web.TCPSite(runner, "127.0.0.1", 0).start()
        self.url = f"http://127.0.0.1:{runner.addresses[0][1]}"
        try:
            yield
        finally:
            await runner.cleanup()
        assert not self._violations, self._violations

    def _notify(self):
        self._changed.set()
        self._changed = asyncio.Event()

    async def _handle(self, request):
        method = request.match_info["method"]
        parameters = await _parameters(request)
        self.calls[method].append(parameters)
        fault = self._faults[method].popleft() if self._faults[method] else PASS
        if isinstance(fault, web.Response):
            return fault
        if isinstance(fault, asyncio.Event):
            await fault.wait()
        if self.round_trip:
            await asyncio.sleep(self.round_trip)
        result = None
        try:
            if request.match_info["token"] != TOKEN:
                raise ApiError(401, "Unauthorized")
            if method not in self.methods:
                raise ApiError(404, "Not Found")
            if isinstance(fault, ApiError):
                raise fault
            result = await self.methods[method](**parameters)
            response = web.json_response({"ok": True, "result": result})
        except ApiError as error:
            response = web.json_response(error.body, status=error.status)
        if not self.sends_dates:
            response.headers["Date"] = ""  # aiohttp would fill in a missing one
        # Updates were checked as they were pushed, and some are malformed on purpose.
        checked = None if method == "getUpdates" else result
        self._violations += spec.call_faults(method, parameters, checked)
        self._notify()
        if fault is DROP:
            request.transport.abort()
        return response

    async def _get_updates(self, offset=0, timeout=0, allowed_updates=None):  # noqa: ASYNC109
        if self.webhook:
            raise ApiError(409, "Conflict: can't use getUpdates method while webhook is active")
        self.kinds = allowed_updates or self.kinds
        self.pending = [update for update in self.pending if update["update_id"] >= offset]
        self._notify()
        with suppress(TimeoutError):
            async with asyncio.timeout(timeout):
                await self.wait_for(lambda: self.pending)
        return self.pending[:100]

    async def _set_webhook(self, url, secret_token=None, allowed_updates=None):
        self.kinds = allowed_updates or self.kinds
        self.webhook = {"url": url, "secret": secret_token}
        return True

    async def _delete_webhook(self, drop_pending_updates=False):
        self.webhook = {}
        if drop_pending_updates:
            self.pending = []
        return True

    async def _get_webhook_info(self):
        return {
            "url": self.webhook.get("url", ""),
            "has_custom_certificate": False,
            "pending_update_count": len(self.pending),
            **self.webhook_errors,
        }


async def _parameters(request):
    parameters = {}
    for name, value in (await request.post()).items():
        if isinstance(value, web.FileField):
            with value.file:
                parameters[name] = value.file.read()
        else:
            parameters[name] = value if name in TEXT_FIELDS else json.loads(value)
    if "media" in parameters:
        media = parameters["media"]
        parameters.pop(media["media"].removeprefix("attach://"))
    return parameters
