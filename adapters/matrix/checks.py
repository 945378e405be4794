"""What `unbraid doctor` tests for Matrix."""

import os
import sqlite3
from collections.abc import AsyncIterator
from contextlib import aclosing
from datetime import timedelta
from pathlib import Path
from urllib.parse import urlsplit

from nio.crypto import ENCRYPTION_ENABLED

from adapters import unreadable
from adapters.clock import clock
from adapters.matrix.client import Client
from adapters.matrix.cross_signing import Published, check_signature, published_keys
from adapters.matrix.direct_rooms import DirectRooms
from adapters.matrix.login import Device, has_its_keys, keyless_client, log_in, stored_device
from adapters.matrix.power import Powers
from adapters.matrix.settings import MatrixSettings
from adapters.matrix.translation import room_of
from adapters.platform import Finding, Recall, SendError
from engine.errors import UserError

_LOOPBACK = ("localhost", "127.0.0.1", "::1")


async def check(settings: MatrixSettings, state_dir: Path, recall: Recall) -> list[Finding]:
    findings = [_encryption(state_dir), await _server(settings)]
    if not findings[-1].ok:
        return findings
    address = urlsplit(settings.homeserver)
    if address.scheme == "http" and address.hostname not in _LOOPBACK:
        fix = "Use an https:// address, unless the network in between is your own."
        findings.append(Finding(False, "The Matrix password travels unencrypted", fix))
    try:
        async for finding in _account(settings, state_dir, recall):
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


async def _account(
    settings: MatrixSettings, state_dir: Path, recall: Recall
) -> AsyncIterator[Finding]:
    async with aclosing(keyless_client(await log_in(settings), settings)) as client:
        try:
            bot = client.user_id
            allowed = ", ".join(sorted(settings.inviters(bot))) or "nobody"
            yield Finding(True, f"Logged in. Invite {bot} to a room (accepted from: {allowed})")
            device = await stored_device(settings, recall)
            published = await published_keys(client, device.id if device else "")
            if device:
                yield _key_store(device, state_dir, published)
            yield await check_signature(client, published, settings, recall)
            direct = DirectRooms(client)
            await direct.load()
            for room_id in (await client.joined_rooms()).rooms:
                if room_id in direct:
                    continue
                state = await client.request("GET", "rooms", room_id, "state")
                yield _rights(Powers(state), bot, room_id)
                if finding := await _unreadable(room_id, recall):
                    yield finding
        finally:
            await client.logout()  # which deletes the device that the login made


def _key_store(device: Device, state_dir: Path, published: Published) -> Finding:
    path = state_dir / device.store_name
    try:
        if has_its_keys(device, state_dir, published):
            return Finding(True, f"{path} holds the keys of the bot's device")
    except (OSError, sqlite3.Error) as error:
        return Finding(False, f"Cannot read {path}: {error}", "Give the bot's user access to it.")
    fix = "Restart the bot. It logs in as a new device, and reads what is sent from then on."
    return Finding(False, f"The Matrix key store {path} is missing or damaged", fix)


async def _unreadable(room_id: str, recall: Recall) -> Finding | None:
    """A fault that has ended is still told of, but stops failing the check after a day."""
    record, now = await recall(unreadable.key_of(room_of(room_id))), clock.at_latest()
    if not (summary := unreadable.summary(record, now)):
        return None
    if not unreadable.count_since(record, now - timedelta(days=1)):
        return Finding(True, f"In {room_id}, {summary}, but none of the last day")
    fix = (
        "Mend any other Matrix fault above. If there is none, a member's client withholds its"
        " keys, as it does when set to send only to verified sessions."
    )
    return Finding(False, f"In {room_id}, {summary}", fix)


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
