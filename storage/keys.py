"""The key file, and what is done with the key."""

import hashlib
import os
import tempfile
from pathlib import Path
from typing import Any

import orjson
from cryptography.hazmat.primitives.ciphers.aead import AESGCM
from cryptography.hazmat.primitives.hashes import SHA256
from cryptography.hazmat.primitives.kdf.hkdf import HKDF

from engine.errors import UserError

KEY_BYTES = 32
_NONCE_BYTES = 12


class Cipher:
    def __init__(self, key: bytes) -> None:
        self._aes = AESGCM(_derive(key, b"seal"))
        self._hash_key = _derive(key, b"digest")

    def seal(self, value: Any, place: str) -> bytes:
        """Encrypt a JSON value. It opens only for the same `place`, so rows cannot be swapped."""
        return self.seal_bytes(orjson.dumps(value), place)

    def open(self, sealed: bytes, place: str) -> Any:
        """Raises `InvalidTag` for anything that was not sealed so."""
        return orjson.loads(self.open_bytes(sealed, place))

    def seal_bytes(self, content: bytes, place: str) -> bytes:
        nonce = os.urandom(_NONCE_BYTES)
        return nonce + self._aes.encrypt(nonce, content, place.encode())

    def open_bytes(self, sealed: bytes, place: str) -> bytes:
        nonce, data = sealed[:_NONCE_BYTES].ljust(_NONCE_BYTES), sealed[_NONCE_BYTES:]
        return self._aes.decrypt(nonce, data, place.encode())

    def hash(self, text: str) -> str:
        """A keyed hash, which can be searched for. Member ids need one, as many are names."""
        return hashlib.blake2b(text.encode(), key=self._hash_key, digest_size=12).hexdigest()


def _derive(key: bytes, purpose: bytes) -> bytes:
    return HKDF(SHA256(), KEY_BYTES, salt=None, info=purpose).derive(key)


def check_key_place(data_dir: Path, key_file: Path) -> None:
    if key_file.resolve().is_relative_to(data_dir.resolve()):
        raise UserError(
            f"the key {key_file} is inside the data folder, so a copy of the data would include"
            " it; set UNBRAID_KEY_FILE to a path outside"
        )


def missing_key(path: Path, needed_by: str) -> UserError:
    return UserError(
        f"the key {path} is missing, and {needed_by} cannot be read without it;"
        " restore the key or copy it here, or correct UNBRAID_KEY_FILE"
    )


def find_key(path: Path, needed_by: str | None) -> Cipher:
    """Without a database that needs the old one, a missing key is made."""
    try:
        if not path.exists():
            if needed_by:
                raise missing_key(path, needed_by)
            create_key(path)
        return read_key(path)
    except OSError as error:
        cause = f"cannot use {error.filename}: {error.strerror}"
        raise UserError(f"{cause}; check UNBRAID_KEY_FILE") from None


def read_key(path: Path) -> Cipher:
    try:
        key = bytes.fromhex(path.read_text())
    except ValueError:
        key = b""
    if len(key) != KEY_BYTES:
        raise UserError(f"{path} is not an Unbraid key; restore it, or correct UNBRAID_KEY_FILE")
    return Cipher(key)


def create_key(path: Path) -> None:
    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    # The draft has mode 0600. Linking it shows the key whole or not at all, and replaces nothing.
    with tempfile.NamedTemporaryFile("w", dir=path.parent) as draft:
        draft.write(os.urandom(KEY_BYTES).hex() + "\n")
        draft.flush()
        os.fsync(draft.fileno())
        path.hardlink_to(draft.name)
    sync_folder(path.parent)


def sync_folder(folder: Path) -> None:
    """Make a new file's name survive a power cut."""
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)
