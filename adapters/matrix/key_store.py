"""The file that holds the device's encryption keys."""

import sqlite3
from contextlib import closing
from pathlib import Path
from typing import Any

from nio.crypto import OlmAccount
from nio.store import SqliteStore

# A lock or a failing disk has other codes, and is no reason to give up the keys.
_DAMAGED = (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB, sqlite3.SQLITE_ERROR)


class KeyStore(SqliteStore):  # type: ignore[misc]
    """Keeps the bot's keys, which nio encrypts, and not members' devices, which it would not.

    Devices are fetched anew at each start. The bot verifies none and encrypts for all.
    """

    def save_device_keys(self, device_keys: Any) -> None:
        pass

    def is_device_ignored(self, device: Any) -> bool:
        return True  # nio's word for "encrypt for it although it is unverified"

    def is_device_verified(self, device: Any) -> bool:
        return False

    def is_device_blacklisted(self, device: Any) -> bool:
        return False


def stored_fingerprint(path: Path, pickle_key: str) -> str | None:
    """The device's public Ed25519 key; None if the file is missing, emptied or damaged.

    nio would quietly make new keys, which members' clients refuse from a device that they know.
    """
    if not path.exists():
        return None
    try:
        with closing(sqlite3.connect(f"{path.absolute().as_uri()}?mode=rw", uri=True)) as database:
            sound = database.execute("PRAGMA quick_check(1)").fetchone() == ("ok",)
            account = database.execute("SELECT account FROM accounts WHERE shared").fetchone()
    except sqlite3.DatabaseError as error:
        if error.sqlite_errorcode & 0xFF in _DAMAGED:  # the low byte is the primary code
            return None
        raise
    if not sound or account is None:
        return None
    try:
        return str(OlmAccount.from_pickle(account[0], pickle_key, True).identity_keys["ed25519"])
    except Exception:  # the kind depends on which byte is wrong
        return None
