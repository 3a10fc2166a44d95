"""Matrix products for one step of a stream, where BLAS would mostly be rearranging the larger matrix."""

from collections.abc import Callable
from functools import partial

import numpy as np

from ._jit import is_interpreted, kernel

FEW_ROWS = 4

Product = Callable[[np.ndarray, np.ndarray], np.ndarray]


def product_for(n_rows: int) -> Product:
    """The quicker way to `rows @ columns.T`, in single precision, for a job of about this many rows."""
    return _by_kernel if n_rows <= FEW_ROWS and not is_interpreted() else _by_blas


def _by_blas(rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
    return rows @ columns.T


def _by_kernel(rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
    if rows.shape[1] != columns.shape[1]:
        raise ValueError(f"rows of {rows.shape[1]} numbers can't multiply columns of {columns.shape[1]}")
    products = np.empty((len(rows), len(columns)), np.float32)
    _multiply(rows, columns, products)
    return products


@partial(kernel, fastmath={"contract", "reassoc"})
def _multiply(rows: np.ndarray, columns: np.ndarray, products: np.ndarray) -> None:
    """Four rows at a time."""
    last = len(rows) - 1
    for a in range(0, len(rows), 4):
        b, c, d = min(a + 1, last), min(a + 2, last), min(a + 3, last)
        for column in range(len(columns)):
            p = q = r = s = np.float32(0)
            for k in range(columns.shape[1]):
                weight = columns[column, k]
                p, q = p + weight * rows[a, k], q + weight * rows[b, k]
                r, s = r + weight * rows[c, k], s + weight * rows[d, k]
            products[a, column], products[b, column], products[c, column], products[d, column] = p, q, r, s
