"""Signs the bot's device with its account's own keys, which nio cannot do.

Without that signature Element marks the bot's posts with a red shield or, if it is set to exclude
insecure devices, neither shows them nor lets the bot read.
"""

import json
import logging
import secrets
from base64 import b64encode
from dataclasses import dataclass

import nio
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey

from adapters.matrix.client import Client, Rejected
from adapters.matrix.settings import MatrixSettings
from adapters.matrix.translation import Json, object_at, text_at
from adapters.platform import Finding, Host, Recall, Refused

log = logging.getLogger(__name__)
_UNSIGNED = "Element will flag the bot's encrypted posts, or hide them"


class SigningKey:
    def __init__(self, user_id: str, usage: str, seed: str) -> None:
        self._user_id, self._usage = user_id, usage
        self._private = Ed25519PrivateKey.from_private_bytes(bytes.fromhex(seed))
        self.public = _base64(self._private.public_key().public_bytes_raw())

    def description(self) -> Json:
        keys = {f"ed25519:{self.public}": self.public}
        return {"user_id": self._user_id, "usage": [self._usage], "keys": keys}

    def sign(self, value: Json) -> Json:
        body = {
            name: part for name, part in value.items() if name not in ("signatures", "unsigned")
        }
        signature = _base64(self._private.sign(nio.Api.to_canonical_json(body).encode()))
        return {**body, "signatures": {self._user_id: {f"ed25519:{self.public}": signature}}}


@dataclass(frozen=True)
class Published:
    """The account's public keys as the server shows them to members. Missing ones are empty."""

    master: str
    self_signing: str
    device: Json
    fingerprint: str  # the device's own key
    signed: bool


async def published_keys(client: Client, device_id: str) -> Published:
    user = client.user_id
    answer = await client.request("POST", "keys", "query", body={"device_keys": {user: []}})
    master, self_signing = (
        next(iter(object_at(answer, kind, user, "keys").values()), "")
        for kind in ("master_keys", "self_signing_keys")
    )
    device = object_at(answer, "device_keys", user, device_id)
    fingerprint = text_at(device, "keys", f"ed25519:{device_id}")
    signed = f"ed25519:{self_signing}" in object_at(device, "signatures", user)
    return Published(master, self_signing, device, fingerprint, signed)


async def cross_sign(client: Client, settings: MatrixSettings, host: Host) -> None:
    """Call once the device's keys are uploaded. If it cannot be signed, the bot runs without."""
    try:
        published = await published_keys(client, client.device_id)
        if published.signed:
            return
        seeds = await host.recall(_key(client))
        if _has_foreign_keys(client, published, seeds, settings):
            finding = _foreign_keys_finding(client, published)
            log.warning("%s. %s", finding.text, finding.fix)
            return
        if published.fingerprint != client.olm.account.identity_keys["ed25519"]:
            raise Refused("the server does not show the device's own key")
        if seeds is None:
            seeds = json.dumps({usage: secrets.token_hex() for usage in ("master", "self_signing")})
            # Stored first: keys that were uploaded and then lost could only be replaced.
            await host.keep(_key(client), seeds)
        master, self_signing = _keys(client, seeds)
        if (published.master, published.self_signing) != (master.public, self_signing.public):
            await _publish(client, settings, master, self_signing)
        body = {client.user_id: {client.device_id: self_signing.sign(published.device)}}
        answer = await client.request("POST", "keys", "signatures", "upload", body=body)
        if object_at(answer, "failures"):
            raise Refused("the server did not accept the signature")
        log.info("Cross-signed the Matrix device %s", client.device_id)
    except Refused as error:
        log.warning("Could not cross-sign the Matrix device, so %s: %s", _UNSIGNED, error)


async def check_signature(
    client: Client, published: Published, settings: MatrixSettings, recall: Recall
) -> Finding:
    if published.signed:
        return Finding(True, "The bot's device is cross-signed")
    seeds = await recall(_key(client))
    if _has_foreign_keys(client, published, seeds, settings):
        return _foreign_keys_finding(client, published)
    if seeds and published.device:
        fix = "Restart the bot, which tries again and logs the cause if it fails."
        return Finding(False, f"The bot's device is not cross-signed, so {_UNSIGNED}", fix)
    return Finding(True, "The bot's device will be cross-signed at the next start")


def _has_foreign_keys(
    client: Client, published: Published, seeds: str | None, settings: MatrixSettings
) -> bool:
    """Whether the account has keys that the bot neither holds nor was told to replace."""
    own = _keys(client, seeds)[0].public if seeds else ""
    return published.master not in ("", own, settings.replace_master_key)


def _foreign_keys_finding(client: Client, published: Published) -> Finding:
    return Finding(
        False,
        f"{client.user_id} has cross-signing keys that the bot does not hold, so {_UNSIGNED}",
        f"To replace them, set UNBRAID_MATRIX__REPLACE_MASTER_KEY={published.master} and restart"
        " the bot. The account's other sessions then count as unverified.",
    )


async def _publish(
    client: Client, settings: MatrixSettings, master: SigningKey, self_signing: SigningKey
) -> None:
    path = ("keys", "device_signing", "upload")
    body = {
        "master_key": master.description(),
        "self_signing_key": master.sign(self_signing.description()),
    }
    try:
        await client.request("POST", *path, body=body)
    except Rejected as challenge:
        if challenge.status != 401:
            raise
        # Replacing keys takes the password, and so does the first upload before Matrix 1.11.
        auth = {
            "type": "m.login.password",
            "identifier": {"type": "m.id.user", "user": client.user_id},
            "password": settings.password.get_secret_value(),
            "session": challenge.session,
        }
        try:
            await client.request("POST", *path, body={**body, "auth": auth})
        except Rejected as error:
            raise Refused(
                f"{error}; if the server has an account page, allow a reset of the account's"
                " identity there, and restart the bot"
            ) from None


def _keys(client: Client, seeds: str) -> tuple[SigningKey, SigningKey]:
    master, self_signing = (SigningKey(client.user_id, *each) for each in json.loads(seeds).items())
    return master, self_signing


def _key(client: Client) -> str:
    return f"matrix:cross-signing:{client.user_id}"


def _base64(data: bytes) -> str:
    return b64encode(data).decode().rstrip("=")
