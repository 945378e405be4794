"""What `unbraid doctor` tests for Matrix."""

import os
from collections.abc import AsyncIterator
from contextlib import aclosing
from pathlib import Path
from urllib.parse import urlsplit

from nio.crypto import ENCRYPTION_ENABLED

from adapters.matrix.client import Client
from adapters.matrix.login import keyless_client, log_in
from adapters.matrix.power import Powers
from adapters.matrix.settings import MatrixSettings
from adapters.platform import Finding, SendError
from engine.errors import UserError

_LOOPBACK = ("localhost", "127.0.0.1", "::1")


async def check(settings: MatrixSettings, state_dir: Path) -> list[Finding]:
    findings = [_encryption(state_dir), await _server(settings)]
    if not findings[-1].ok:
        return findings
    address = urlsplit(settings.homeserver)
    if address.scheme == "http" and address.hostname not in _LOOPBACK:
        fix = "Use an https:// address, unless the network in between is your own."
        findings.append(Finding(False, "The Matrix password travels unencrypted", fix))
    try:
        async for finding in _account(settings):
            findings.append(finding)
    except UserError as error:
        problem, _, fix = str(error).partition(". ")
        findings.append(Finding(False, problem, fix))
    except SendError as error:
        findings.append(Finding(False, f"The Matrix check stopped: {error}", "Try again shortly."))
    return findings


def _encryption(state_dir: Path) -> Finding:
    if not ENCRYPTION_ENABLED:
        return Finding(False, "Matrix encryption is not installed", "pip install 'matrix-nio[e2e]'")
    folder = state_dir.absolute()
    nearest = next(path for path in (folder, *folder.parents) if os.access(path, os.F_OK))
    if not nearest.is_dir() or not os.access(nearest, os.W_OK):
        fix = f"Make {nearest} a folder that the bot's user can write to."
        return Finding(False, f"Matrix encryption keys cannot be kept in {state_dir}", fix)
    return Finding(True, f"Matrix encryption is available, with its keys in {state_dir}")


async def _server(settings: MatrixSettings) -> Finding:
    async with aclosing(Client(settings.homeserver)) as client:
        try:
            answer = await client.parse_body(await client.send("GET", "/_matrix/client/versions"))
            problem = "" if isinstance(answer, dict) and "versions" in answer else "not Matrix"
        except SendError as error:
            problem = str(error)
    if problem:
        fix = "Set UNBRAID_MATRIX__HOMESERVER to the address of the server's client API."
        return Finding(False, f"No Matrix server at {settings.homeserver}: {problem}", fix)
    return Finding(True, f"The Matrix server at {settings.homeserver} answers")


async def _account(settings: MatrixSettings) -> AsyncIterator[Finding]:
    async with aclosing(keyless_client(await log_in(settings), settings)) as client:
        try:
            bot = client.user_id
            allowed = ", ".join(sorted(settings.inviters(bot))) or "nobody"
            yield Finding(True, f"Logged in. Invite {bot} to a room (accepted from: {allowed})")
            for room_id in (await client.joined_rooms()).rooms:
                state = await client.request("GET", "rooms", room_id, "state")
                yield _rights(Powers(state), bot, room_id)
        finally:
            await client.logout()  # which deletes the device that the login made


def _rights(powers: Powers, bot: str, room_id: str) -> Finding:
    needs = {
        "post": "m.room.encrypted" if powers.encrypted else "m.room.message",
        "remove its own posts": "m.room.redaction",
    }
    lacking = [right for right, event_type in needs.items() if not powers.may_send(bot, event_type)]
    if lacking:
        fix = f"Raise the power level of {bot} in that room."
        return Finding(False, f"The bot may not {' or '.join(lacking)} in {room_id}", fix)
    return Finding(True, f"The bot may {' and '.join(needs)} in {room_id}")
