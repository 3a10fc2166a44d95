"""How kernels are compiled: once, cached on disk, and free to run beside other threads."""

import hashlib
import inspect
import os
import re
import sys
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from importlib.util import resolve_name
from pathlib import Path
from types import ModuleType
from typing import Any

import numba

_RELATIVE_IMPORT = re.compile(r"^from (\.\S*) import (\([^)]*\)|.*)", re.MULTILINE)


def _compiler(**options: Any) -> Callable[[Callable[..., Any]], Callable[..., Any]]:
    # Full fast-math would assume that nothing is infinite, and minus infinity is what forbids a path.
    defaults: dict[str, Any] = {"fastmath": {"contract"}, "error_model": "numpy", "no_cfunc_wrapper": True}
    return numba.njit(**(defaults | options))


# Called only by other kernels, which cache it. Leaving out the Python wrapper shortens the first run.
inner = _compiler(no_cpython_wrapper=True)
# Inlining by LLVM, unlike Numba's own, drops the reference counts of the arrays passed along.
inlined = _compiler(no_cpython_wrapper=True, forceinline=True)
# May add up in any order, which lets a sum compile to SIMD.
summing = _compiler(no_cpython_wrapper=True, forceinline=True, fastmath={"contract", "reassoc", "nsz"})


def kernel(function: Callable[..., Any]) -> Callable[..., Any]:
    """Compile a function that Python calls, and cache it until its file or one that it imports changes.

    The cache is in Numba's usual folders or, if those are read-only, in `SIGNTRELLIS_CACHE`.
    """
    # Numba watches only the function's own file, but files the cache under the function's name.
    function.__qualname__ += "_" + _source_digest(sys.modules[function.__module__])
    with suppress(RuntimeError):
        return _compiler(cache=True, nogil=True)(function)
    numba.config.CACHE_DIR = os.environ.get("SIGNTRELLIS_CACHE", "")  # pyright: ignore
    with suppress(RuntimeError):
        return _compiler(cache=True, nogil=True)(function)
    return _compiler(nogil=True)(function)


@cache
def _source_digest(module: ModuleType) -> str:
    """A digest of a module's source, and of every module that it reaches by relative imports."""
    modules, digest = [module], hashlib.sha256()
    for importer in modules:
        source = Path(inspect.getfile(importer)).read_text(encoding="utf-8")
        digest.update(source.encode())
        for origin, names in _RELATIVE_IMPORT.findall(source):
            imported = sys.modules.get(resolve_name(origin, importer.__package__))
            values = [getattr(imported, name, None) for name in re.findall(r"\w+", names)]
            for found in (imported, *filter(inspect.ismodule, values)):
                if found and found not in modules and getattr(found, "__file__", None):
                    modules.append(found)
    return digest.hexdigest()[:8]
