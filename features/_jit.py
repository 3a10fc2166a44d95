"""How this package's kernels are compiled."""

from typing import Any

from numba import njit

_OPTIONS: dict[str, Any] = {"error_model": "numpy", "no_cfunc_wrapper": True}
_UNWRAPPED: dict[str, Any] = {"no_cpython_wrapper": True}

kernel = njit(cache=True, nogil=True, **_OPTIONS)
# Called only by kernels, which cache it. Leaving out the Python wrapper shortens the first run.
inner = njit(**_OPTIONS, **_UNWRAPPED)
