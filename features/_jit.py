"""This package's kernels are compiled with Numba's usual arithmetic."""

from signtrellis import _jit  # pyright: ignore[reportMissingImports]

kernel, inner = _jit.kernel, _jit.inner
