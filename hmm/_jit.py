"""How kernels are compiled: once, cached on disk, and free to run beside other threads."""

from collections.abc import Callable
from typing import Any

from numba import njit

Decorator = Callable[[Callable[..., Any]], Callable[..., Any]]

# Full fast-math would assume that nothing is infinite, and minus infinity is what forbids a path.
kernel: Decorator = njit(cache=True, nogil=True, fastmath={"contract"}, error_model="numpy")  # pyright: ignore[reportArgumentType]
inlined: Decorator = njit(inline="always")
# May add up in any order, which lets a sum compile to SIMD.
summing_kernel: Decorator = njit(cache=True, nogil=True, fastmath={"contract", "reassoc", "nsz"})  # pyright: ignore[reportArgumentType]
