"""This package's kernels are compiled with Numba's usual arithmetic."""

from signtrellis import _jit, _products  # pyright: ignore[reportMissingImports]

kernel, inner, spliced = _jit.kernel, _jit.inner, _jit.spliced
product_for, FEW_ROWS = _products.product_for, _products.FEW_ROWS
