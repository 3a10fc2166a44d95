"""How the engine's kernels are compiled, and the words that let one source also run quickly in NumPy.

A loop over `lanes` is an ordinary loop when compiled. When `interpreted`, its body runs once, on whole
arrays. Such a body can't branch on its values: it uses `select`, `larger` and `smaller`.
"""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from signtrellis import _jit, _products  # pyright: ignore[reportMissingImports]

_Decorator = Callable[..., Callable[..., Any]]

interpreted, is_interpreted, on_compiling = _jit.interpreted, _jit.is_interpreted, _jit.on_compiling
product_for = _products.product_for

# Full fast-math would assume that nothing is infinite, and minus infinity is what forbids a path.
kernel: _Decorator = partial(_jit.kernel, fastmath={"contract"})
inner: _Decorator = partial(_jit.inner, fastmath={"contract"})
allocating_kernel: _Decorator = partial(kernel, allocates=True)
spliced: _Decorator = _jit.spliced
# With several callers, inlining by LLVM compiles sooner than splicing.
inlined: _Decorator = partial(inner, forceinline=True)
# May add up in any order, which lets a sum compile to SIMD.
summing: _Decorator = partial(inlined, fastmath={"contract", "reassoc", "nsz"})


@partial(inlined, compiled_as=range)
def lanes(count: int) -> Any:
    """`range(count)`, for a loop whose rounds don't depend on each other. Use its values only as indices."""
    return [slice(count)]


@partial(inlined, compiled_as=lambda term: term)
def over_lanes(term: Any) -> Any:
    """What a loop over `lanes` adds to a running sum."""
    return np.add.reduce(term, dtype=float)


@partial(inlined, compiled_as=lambda condition, chosen, other: chosen if condition else other)
def select(condition: Any, chosen: Any, other: Any) -> Any:
    return np.where(condition, chosen, other)


@partial(inlined, compiled_as=lambda value, bound: value if value > bound else bound)
def larger(value: Any, bound: Any) -> Any:
    """A NaN value gives the bound."""
    return np.fmax(value, bound)


@partial(inlined, compiled_as=lambda value, bound: value if value < bound else bound)
def smaller(value: Any, bound: Any) -> Any:
    """A NaN value gives the bound."""
    return np.fmin(value, bound)
