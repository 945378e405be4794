"""nio's client, made to fail in the ways that the bot understands."""

import logging
import re
from datetime import timedelta
from time import monotonic
from typing import Any
from urllib.parse import quote, urlencode

import aiohttp
import nio
import orjson

from adapters.clock import clock
from adapters.matrix.translation import Json, object_at, text_at, time_of
from adapters.platform import Refused, RetryLater, SendError

_PROMPT_SECONDS = 40  # longer than a quiet sync; Synapse dates an answer when it is asked for


class Rejected(Refused):
    def __init__(self, status: int, code: str, session: str = "") -> None:
        super().__init__(f"the Matrix server refused the request ({status} {code})")
        self.status = status
        self.session = session  # with which to repeat a request that needs the password


class SignedOut(RetryLater):
    """The access token no longer works. After a soft logout the device still exists."""

    def __init__(self, soft: bool) -> None:
        super().__init__("the Matrix session has ended")
        self.soft = soft


class Client(nio.AsyncClient):  # type: ignore[misc]
    """Every failure is raised as a `SendError`, at once.

    nio would return most failures, overlook some, and sleep through or retry the others for ever.
    """

    closed = False
    _sends_dates = False

    def __init__(self, *arguments: Any, **options: Any) -> None:
        # nio logs whole events, even in its warnings.
        logging.getLogger("nio").setLevel(logging.CRITICAL + 1)
        super().__init__(*arguments, **options)

    async def request(
        self,
        method: str,
        *path: str,
        query: Json | None = None,
        body: Json | None = None,
        version: str = "v3",
        seconds: float | None = None,
    ) -> Any:
        """A call that answers in plain JSON, where one odd event cannot trip nio's parsers."""
        segments = "/".join(quote(segment, safe="") for segment in path)
        url = f"/_matrix/client/{version}/{segments}?{urlencode(query or {})}"
        headers = {
            "Authorization": f"Bearer {self.access_token}",
            "Content-Type": "application/json",
        }
        data = None if body is None else orjson.dumps(body)
        return await self.parse_body(await self.send(method, url, data, headers, None, seconds))

    async def state_content(self, room_id: str, event_type: str, key: str = "") -> Json | None:
        """The content of one state event as the server has it now; None if there is none."""
        try:
            return object_at(await self.request("GET", "rooms", room_id, "state", event_type, key))
        except Rejected as error:
            if error.status == 404:
                return None
            raise

    async def replacements(self, room_id: str, event_id: str) -> list[Json]:
        """Every event that claims to edit this one, whoever sent it."""
        path = ("rooms", room_id, "relations", event_id, "m.replace")
        events: list[Json] = []
        query: Json = {"limit": 100}
        while True:
            page = await self.request("GET", *path, query=query, version="v1")
            events += page["chunk"]
            if not page.get("next_batch"):
                return events
            query = {**query, "from": page["next_batch"]}

    def read_time(self, sync: Json) -> None:
        """For a homeserver that sends no `Date`: an event's date plus its age is the time now.

        Only the bot's own events count, as any other's may come from a server that lies.
        """
        if self._sends_dates:
            return
        for room in object_at(sync, "rooms", "join").values():
            for part in ("timeline", "state"):
                for event in object_at(room, part).get("events", []):
                    age = object_at(event, "unsigned").get("age")
                    if text_at(event, "sender") == self.user_id and isinstance(age, int):
                        clock.read("matrix", time_of(event) + timedelta(milliseconds=age))
                        return

    async def send(self, *arguments: Any, **options: Any) -> aiohttp.ClientResponse:
        if self.closed:
            raise RetryLater("the Matrix connection is closed")
        asked = monotonic()
        try:
            response: aiohttp.ClientResponse = await super().send(*arguments, **options)
            await response.read()
        except (aiohttp.ClientError, TimeoutError) as error:
            raise RetryLater(f"no answer from the Matrix server ({type(error).__name__})") from None
        self._sends_dates = bool(response.headers.get("Date"))
        if monotonic() - asked < _PROMPT_SECONDS:
            clock.read_header("matrix", response.headers.get("Date"))
        if not response.ok:
            raise _failure(response, object_at(await self.parse_body(response)))
        return response

    async def receive_response(self, response: nio.Response) -> None:
        if isinstance(response, nio.ErrorResponse):
            raise RetryLater("the Matrix server's answer made no sense")
        await super().receive_response(response)

    async def aclose(self) -> None:
        self.closed = True
        await self.close()
        if self.store:
            self.store.database.close()


def _failure(response: aiohttp.ClientResponse, body: Json) -> SendError:
    # Only the code is shown: the server's own wording may quote the request.
    code = text_at(body, "errcode")
    code = code if re.fullmatch(r"[A-Z_.]{1,60}", code) else "unknown"
    if code == "M_UNKNOWN_TOKEN":
        return SignedOut(soft=body.get("soft_logout") is True)
    if response.status == 429:
        header, milliseconds = response.headers.get("Retry-After", ""), body.get("retry_after_ms")
        seconds = float(header) if header.isdecimal() else None
        if isinstance(milliseconds, int):
            seconds = milliseconds / 1000
        return RetryLater("the Matrix server's rate limit was reached", seconds)
    if response.status >= 500 or response.status == 408:
        return RetryLater(f"the Matrix server failed ({response.status} {code})")
    return Rejected(response.status, code, text_at(body, "session"))
