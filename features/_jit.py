"""How this package's kernels are compiled. `hmm.jit` does the same for the engine, and is independent."""

import hashlib
import os
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

import numba

_OPTIONS: dict[str, Any] = {"error_model": "numpy", "no_cfunc_wrapper": True}
_UNWRAPPED: dict[str, Any] = {"no_cpython_wrapper": True}
# The kernels, and all that they use, are in this folder.
_SOURCES = b"".join(path.read_bytes() for path in sorted(Path(__file__).parent.glob("*.py")))

# Called only by kernels, which cache it. Leaving out the Python wrapper shortens the first run.
inner = numba.njit(**_OPTIONS, **_UNWRAPPED)


def kernel(function: Callable[..., Any]) -> Callable[..., Any]:
    """Compile a function that Python calls, and cache it until a file in this folder changes."""
    # Numba watches only the function's own file, but files the cache under the function's name.
    function.__qualname__ += "_" + hashlib.sha256(_SOURCES).hexdigest()[:8]
    with suppress(RuntimeError):  # Raised if the install and the home folder are both read-only.
        return numba.njit(cache=True, nogil=True, **_OPTIONS)(function)
    numba.config.CACHE_DIR = os.environ.get("SIGNTRELLIS_CACHE", "")  # pyright: ignore
    with suppress(RuntimeError):
        return numba.njit(cache=True, nogil=True, **_OPTIONS)(function)
    return numba.njit(nogil=True, **_OPTIONS)(function)
