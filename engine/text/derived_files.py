"""Keeps what is built from the encoder's files in the cache folder, so that it is built once."""

import hashlib
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import TypeVar
from uuid import uuid4

from platformdirs import user_cache_path

T = TypeVar("T")


def derived_path(name: str, source: Path, builder: str) -> Path:
    """Another path for another source, or when the code in the file `builder` changes."""
    facts, code = source.stat(), Path(__file__).with_name(builder)
    origin = f"{source.resolve()!r} {facts.st_size} {facts.st_mtime_ns}".encode()
    hashed = hashlib.sha256(origin + code.read_bytes()).hexdigest()
    return user_cache_path("unbraid") / f"{name}-{hashed[:16]}"


def load_derived(path: Path, build: Callable[[], bytes], load: Callable[[Path | bytes], T]) -> T:
    """Load the file, which is built first if it is missing or damaged."""
    with suppress(Exception):  # the libraries' errors share no other base
        return load(path)
    content = build()
    draft = path.with_suffix(f".{uuid4().hex}")  # other processes may be starting too
    with suppress(OSError):  # a full or read-only cache only costs the time to build it
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            draft.write_bytes(content)
            draft.replace(path)
        finally:
            draft.unlink(missing_ok=True)
    return load(content)
