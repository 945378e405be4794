"""Finds or downloads the encoder's files, and checks that they are the pinned ones."""

import errno
import hashlib
import sys
from contextlib import suppress
from functools import cache
from pathlib import Path

from platformdirs import user_cache_path

from engine.errors import UserError
from engine.text.settings import DEFAULT_ENCODER, ENCODER_REVISION, ENCODER_SHA256

_UNWRITABLE = (errno.EACCES, errno.EROFS, errno.ENOSPC, errno.ENOTDIR)


def locate(encoder: str, name: str) -> Path:
    """`encoder` is a folder, or a name on the Hugging Face hub."""
    if Path(encoder).is_dir():
        fix = f"give a copy of {DEFAULT_ENCODER} at revision {ENCODER_REVISION}"
        if not (path := Path(encoder, name)).is_file():
            raise UserError(f"{encoder} has no {name}; {fix}")
        if not _is_pinned(path):
            raise UserError(f"{path} is damaged, cut short or from another model; {fix}")
    elif not _is_pinned(path := _from_hub(encoder, name)):
        raise UserError(f"{path.resolve()} is damaged; delete it, and it is downloaded again")
    return path


def _from_hub(encoder: str, name: str) -> Path:
    import huggingface_hub as hub

    try:
        # A cached file is used without asking the hub, so that a start needs no network.
        pinned = hub.try_to_load_from_cache(encoder, name, revision=ENCODER_REVISION)
        if isinstance(pinned, str):
            return Path(pinned)
        latest = hub.try_to_load_from_cache(encoder, name)
        if isinstance(latest, str) and _is_pinned(Path(latest)):
            return Path(latest)
        sys.stderr.write(f"Downloading {name} of {encoder}\n")
        return Path(hub.hf_hub_download(encoder, name, revision=ENCODER_REVISION))
    except Exception as error:
        if isinstance(error, OSError) and error.errno in _UNWRITABLE:
            cause, fix = f"{error.filename}: {error.strerror}", "make that cache writable"
        else:
            cause, fix = type(error).__name__, "connect to huggingface.co once"
        raise UserError(
            f"cannot download the encoder {encoder} ({cause}); {fix}, "
            "or set UNBRAID_ENCODER to a folder that holds it"
        ) from error


def _is_pinned(path: Path) -> bool:
    try:
        facts = path.stat()
        return _has_hash(
            path.resolve(), ENCODER_SHA256[path.name], facts.st_size, facts.st_mtime_ns
        )
    except OSError as error:
        raise UserError(f"cannot read {path}: {error.strerror}") from None


@cache
def _has_hash(path: Path, sha256: str, size: int, modified: int) -> bool:
    """Hashing 470 MB would slow every start, so an empty file in the cache records it."""
    facts = hashlib.sha256(f"{path!r} {sha256} {size} {modified}".encode())
    stamp = user_cache_path("unbraid") / f"checked-{facts.hexdigest()[:32]}"
    with suppress(OSError):
        if stamp.exists():
            return True
    with path.open("rb") as file:
        if hashlib.file_digest(file, "sha256").hexdigest() != sha256:
            return False
    with suppress(OSError):  # a full or read-only cache only costs that time at each start
        stamp.parent.mkdir(parents=True, exist_ok=True)
        stamp.touch()
    return True
