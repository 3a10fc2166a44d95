"""How kernels are compiled: once, cached on disk, and free to run beside other threads."""

from collections.abc import Callable
from typing import Any

from numba import njit


def _compiler(**options: Any) -> Callable[[Callable[..., Any]], Callable[..., Any]]:
    # Full fast-math would assume that nothing is infinite, and minus infinity is what forbids a path.
    defaults: dict[str, Any] = {"fastmath": {"contract"}, "error_model": "numpy", "no_cfunc_wrapper": True}
    return njit(**(defaults | options))


kernel = _compiler(cache=True, nogil=True)
# Called only by other kernels, which cache it. Leaving out the Python wrapper shortens the first run.
inner = _compiler(no_cpython_wrapper=True)
inlined = _compiler(no_cpython_wrapper=True, forceinline=True)
# May add up in any order, which lets a sum compile to SIMD.
summing = _compiler(no_cpython_wrapper=True, fastmath={"contract", "reassoc", "nsz"})
