"""Keeps a long-running process small. These are calls into glibc, and do nothing without it."""

import ctypes
import mmap
import platform
import re
from contextlib import suppress
from pathlib import Path

_LIBC = ctypes.CDLL(None) if platform.libc_ver()[0] == "glibc" else None
_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD, _M_ARENA_MAX = -1, -3, -8  # from malloc.h
# In /proc/self/smaps: a read-only part of LLVM's library, and how much of it differs from the file.
_COMPILER_PART = re.compile(
    rb"^(\w+)-(\w+) r-.p .*/libllvmlite\.so\n"
    rb"(?:.*\n)*?Anonymous: +(\d+) kB\n(?:.*\n)*?Swap: +(\d+)",
    re.MULTILINE,
)


def tune_allocator() -> None:
    """Call it before any thread starts."""
    if _LIBC:
        # Each thread would get a pool of its own, which stays as large as it has ever been.
        _LIBC.mallopt(_M_ARENA_MAX, 1)
        # Larger blocks go straight back to the system, instead of leaving holes in the pool.
        _LIBC.mallopt(_M_MMAP_THRESHOLD, 1 << 20)
        _LIBC.mallopt(_M_TRIM_THRESHOLD, 4 << 20)


def release_freed_memory() -> None:
    """The allocator keeps what was freed in the middle of its pool, unless it is told."""
    if _LIBC:
        _LIBC.malloc_trim(0)


def release_compiler() -> None:
    """Unmap the pages of LLVM that loading the linker has touched.

    Only those that equal their file, so a page that is needed again is just read from there.
    """
    if not _LIBC:
        return
    with suppress(OSError):  # a sandbox may hide /proc
        for start, end, *changed in _COMPILER_PART.findall(Path("/proc/self/smaps").read_bytes()):
            if not any(map(int, changed)):
                first, length = int(start, 16), int(end, 16) - int(start, 16)
                _LIBC.madvise(ctypes.c_void_p(first), ctypes.c_size_t(length), mmap.MADV_DONTNEED)
