"""This package's kernels are compiled with Numba's usual arithmetic."""

from signtrellis._jit import inner, kernel  # pyright: ignore[reportMissingImports]

__all__ = ["inner", "kernel"]
