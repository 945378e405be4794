"""Keeps a long-running process small. These are calls into glibc, and do nothing without it."""

import ctypes
import platform

_LIBC = ctypes.CDLL(None) if platform.libc_ver()[0] == "glibc" else None
_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD, _M_ARENA_MAX = -1, -3, -8  # from malloc.h


def tune_allocator() -> None:
    """Call it before any thread starts."""
    if _LIBC:
        # Each thread would get a pool of its own, which stays as large as it has ever been.
        _LIBC.mallopt(_M_ARENA_MAX, 1)
        # Larger blocks go straight back to the system, instead of leaving holes in the pool.
        _LIBC.mallopt(_M_MMAP_THRESHOLD, 2 << 20)
        _LIBC.mallopt(_M_TRIM_THRESHOLD, 8 << 20)


def release_freed_memory() -> None:
    if _LIBC:
        _LIBC.malloc_trim(0)
