"""Logs in once, and comes back as the same device, which alone can read its encrypted rooms."""

import json
import logging
import secrets
from contextlib import aclosing
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path

import nio

from adapters.matrix.client import Client, Rejected, SignedOut
from adapters.matrix.cross_signing import Published, published_keys
from adapters.matrix.key_store import KeyStore, stored_fingerprint
from adapters.matrix.settings import MatrixSettings
from adapters.platform import Host, Recall
from engine.errors import UserError

log = logging.getLogger(__name__)
_KEY = "matrix:login"


@dataclass(frozen=True)
class Device:
    account: str  # the settings that made it, so that its token never goes to another server
    user_id: str
    id: str
    token: str = field(repr=False)
    pickle_key: str = field(repr=False)

    @property
    def store_name(self) -> str:
        return f"matrix-{self.id.encode().hex()}.db"


async def connect(settings: MatrixSettings, state_dir: Path, host: Host) -> Client:
    """A logged-in client with its encryption keys loaded. The caller closes it."""
    old = await stored_device(settings, host.recall)
    device = await _resume(old, settings, state_dir) if old else None
    if device is None:
        device = await log_in(settings)
    if device != old:
        await host.keep(f"{_KEY}:{settings.user}", json.dumps(asdict(device)))
    return _open(device, settings, state_dir)


async def stored_device(settings: MatrixSettings, recall: Recall) -> Device | None:
    # The first format kept one account's device, under the bare name.
    kept = await recall(f"{_KEY}:{settings.user}") or await recall(_KEY)
    device = Device(**json.loads(kept)) if kept else None
    return device if device and device.account == _account(settings) else None


def has_its_keys(device: Device, state_dir: Path, published: Published) -> bool:
    """Whether the key store is sound, and holds the keys that members know the device by."""
    fingerprint = stored_fingerprint(state_dir / device.store_name, device.pickle_key)
    return fingerprint is not None and published.fingerprint in ("", fingerprint)


async def log_in(settings: MatrixSettings, device_id: str = "") -> Device:
    async with aclosing(Client(settings.homeserver, settings.user, device_id)) as client:
        try:
            await client.login(settings.password.get_secret_value(), device_name="Unbraid")
        except Rejected as error:
            raise UserError(
                f"Cannot log in to Matrix as {settings.user}: {error}. "
                "Check UNBRAID_MATRIX__HOMESERVER, UNBRAID_MATRIX__USER and "
                "UNBRAID_MATRIX__PASSWORD."
            ) from None
        pickle_key = secrets.token_urlsafe(32)
        return Device(
            _account(settings), client.user_id, client.device_id, client.access_token, pickle_key
        )


def keyless_client(device: Device, settings: MatrixSettings) -> Client:
    """A client for calls that need no encryption. It touches no file."""
    client = Client(settings.homeserver)
    client.restore_login(device.user_id, device.id, device.token)
    return client


async def _resume(device: Device, settings: MatrixSettings, state_dir: Path) -> Device | None:
    """The stored device, or None if it can no longer be used."""
    store = state_dir / device.store_name
    async with aclosing(keyless_client(device, settings)) as client:
        try:
            await client.whoami()
        except SignedOut as signed_out:
            if not signed_out.soft:
                log.warning("The Matrix device was signed out; logging in as a new one")
                store.unlink(missing_ok=True)
                return None
            device = replace(device, token=(await log_in(settings, device.id)).token)
            client.access_token = device.token
        if has_its_keys(device, state_dir, await published_keys(client, device.id)):
            return device
        log.warning("The Matrix key store is missing or damaged; logging in as a new device")
        # Members' clients would go on encrypting for a device that nobody can use.
        await client.logout()
        store.unlink(missing_ok=True)
        return None


def _open(device: Device, settings: MatrixSettings, state_dir: Path) -> Client:
    state_dir.mkdir(mode=0o700, parents=True, exist_ok=True)
    (state_dir / device.store_name).touch(mode=0o600)
    config = nio.AsyncClientConfig(
        store=KeyStore, store_name=device.store_name, pickle_key=device.pickle_key
    )
    client = Client(settings.homeserver, store_path=str(state_dir), config=config)
    client.restore_login(device.user_id, device.id, device.token)
    return client


def _account(settings: MatrixSettings) -> str:
    return f"{settings.user} {settings.homeserver}"
