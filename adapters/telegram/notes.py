"""Small records that outlive a restart. They hold ids and hashes, never anybody's words."""

import asyncio
import json
import os
from contextlib import suppress
from hashlib import sha256
from pathlib import Path
from typing import Any

from adapters.clock import clock

LIFETIME = 7 * 24 * 3600


def hash_of(value: object) -> str:
    return sha256(ascii(value).encode()).hexdigest()[:32]


class Notes:
    """Each note is a file, since a post may be sent before the host's storage is available."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder

    def read(self, name: str) -> Any:
        try:
            return json.loads(self._path(name).read_bytes())
        except (FileNotFoundError, ValueError):  # a power cut can leave a file empty
            return None

    def write(self, name: str, value: object) -> None:
        self._folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        draft = self._path(name).with_suffix(".new")
        draft.write_text(json.dumps(value))
        now = clock.at_latest().timestamp()
        os.utime(draft, (now, now))  # so that it expires by the checked clock
        draft.replace(self._path(name))

    def remove(self, name: str) -> None:
        self._path(name).unlink(missing_ok=True)

    async def expire_hourly(self) -> None:
        while True:
            await asyncio.to_thread(self._expire)
            await asyncio.sleep(3600)

    def _expire(self) -> None:
        for path in self._folder.glob("*"):
            with suppress(FileNotFoundError):
                if path.stat().st_mtime < clock().timestamp() - LIFETIME:
                    path.unlink()

    def _path(self, name: str) -> Path:
        return self._folder / hash_of(name)
