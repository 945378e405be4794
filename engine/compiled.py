"""The decorator for loops that numpy cannot express."""

import hashlib
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
import numpy as np
from numpy.typing import NDArray
from platformdirs import user_cache_path

Array = NDArray[Any]
Floats = NDArray[np.float32]
_Function = TypeVar("_Function", bound=Callable[..., Any])


def _cache_folder() -> str:
    # numba misses a change in a function that another file calls, so each state of the
    # compiled sources gets a cache of its own.
    sources = (path.read_bytes() for path in sorted(Path(__file__).parent.rglob("*.py")))
    compiled_sources = b"".join(text for text in sources if b"@compiled" in text)
    return str(user_cache_path("unbraid") / hashlib.sha256(compiled_sources).hexdigest()[:16])


numba.config.CACHE_DIR = _cache_folder()  # type: ignore[attr-defined]


def compiled(function: _Function) -> _Function:
    """Compile on first use, keep the result on disk, and run without the interpreter lock."""
    jit = numba.njit(cache=True, nogil=True, fastmath=True, error_model="numpy")
    return cast(_Function, jit(function))
