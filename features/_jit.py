"""This package's kernels are compiled with Numba's usual arithmetic."""

from signtrellis import _jit  # pyright: ignore[reportMissingImports]

kernel, inner, spliced = _jit.kernel, _jit.inner, _jit.spliced
is_interpreted = _jit.is_interpreted
