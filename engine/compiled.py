"""The decorator for loops that numpy cannot express."""

import hashlib
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
import numpy as np
from numba.core import caching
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


class _Locator(caching.UserProvidedCacheLocator):
    """numba would pass over a folder that it cannot write to, however much is in it."""

    def ensure_cache_path(self) -> None:
        with suppress(OSError):
            super().ensure_cache_path()  # type: ignore[no-untyped-call]


numba.config.CACHE_LOCATOR_CLASSES = f"{__name__}._Locator"  # type: ignore[attr-defined]


class _Cache(caching.FunctionCache):
    """A full or read-only cache only costs the time to compile what it lacks."""

    def load_overload(self, signature: Any, context: Any) -> Any:
        with suppress(OSError):
            return super().load_overload(signature, context)  # type: ignore[no-untyped-call]
        return None

    def save_overload(self, signature: Any, result: Any) -> None:
        with suppress(OSError):
            super().save_overload(signature, result)  # type: ignore[no-untyped-call]


def compiled(function: _Function) -> _Function:
    """Compile on first use, keep the result on disk, and run without the interpreter lock."""
    dispatcher: Any = numba.njit(nogil=True, fastmath=True, error_model="numpy")(function)
    # As `cache=True` does with numba's own class. There is no public way to give it another.
    dispatcher._cache = _Cache(function)  # type: ignore[no-untyped-call]
    return cast(_Function, dispatcher)
