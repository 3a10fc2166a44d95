"""Kernels: numerical loops that Numba compiles when they are first called, and caches on disk.

Merely loading Numba takes longer than a very small job does in Python. Within `interpreted`, kernels are
therefore run as the Python functions that they are. This module knows nothing of hands or of HMMs.
"""

import gc
import hashlib
import inspect
import os
import re
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from functools import cache, wraps
from importlib.util import resolve_name
from pathlib import Path
from types import FunctionType, ModuleType
from typing import Any, NamedTuple

import numpy as np

Function = Callable[..., Any]

_RELATIVE_IMPORT = re.compile(r"^from (\.\S*) import (\([^)]*\)|.*)", re.MULTILINE)
_OPTIONS = {"error_model": "numpy", "no_cfunc_wrapper": True}


class _Recipe(NamedTuple):
    source: Function
    options: dict[str, Any]
    digest: str = ""
    """Of all that a kernel depends on. Only kernels have one, and only they are cached."""


_recipes: dict[Function, _Recipe] = {}
_interpreting = ContextVar("interpreting", default=False)
_watchers: list[Callable[[], None]] = []


def kernel(function: Function, *, allocates: bool = False, **options: Any) -> Function:
    """A function that Python calls. It is cached until its file, or one that it imports, changes.

    The cache is in Numba's usual folders or, if those are read-only, in `SIGNTRELLIS_CACHE`.
    Unless it `allocates`, it can neither make nor return an array, and compiles much sooner: Numba then
    leaves out its reference counting.
    """

    @wraps(function)
    def call(*arguments: Any) -> Any:
        return function(*arguments) if _interpreting.get() else compiled(call)(*arguments)

    digest = _source_digest(sys.modules[function.__module__])
    _recipes[call] = _Recipe(function, options | {"nogil": True, "_nrt": allocates}, digest)
    return call


def inner(function: Function, *, compiled_as: Function | None = None, **options: Any) -> Function:
    """A function that kernels call, by its bare name. With `compiled_as`, compiled ones call that instead.

    Unless it is `spliced` into a kernel that `allocates`, it can neither make nor return an array.
    """
    # Leaving out the Python wrapper shortens the first run.
    options |= {"no_cpython_wrapper": True, "_nrt": False}
    _recipes[function] = _Recipe(compiled_as or function, options)
    return function


def spliced(function: Function) -> Function:
    """An `inner` function whose body is copied into its caller. With one caller, that compiles sooner."""
    return inner(function, inline="always")


@contextmanager
def interpreted() -> Iterator[None]:
    """Run this thread's kernels in Python. That is many times slower, but nothing is loaded or compiled."""
    token = _interpreting.set(True)
    try:
        with np.errstate(all="ignore"):  # Compiled code does not warn either.
            yield
    finally:
        _interpreting.reset(token)


def is_interpreted() -> bool:
    return _interpreting.get()


@contextmanager
def on_compiling(watcher: Callable[[], None]) -> Iterator[None]:
    """In this block, call `watcher` whenever Numba starts on a function that is not in its cache."""
    _watchers.append(watcher)
    try:
        yield
    finally:
        _watchers.remove(watcher)


@cache
def compiled(function: Function) -> Any:
    """Numba's dispatcher for a `kernel` or an `inner` function."""
    source, options, digest = _recipes[function]
    if not isinstance(source, FunctionType):
        return source
    # A copy, to which the names of the functions that it calls mean their compiled forms.
    names = dict(source.__globals__)
    for name in source.__code__.co_names:
        if isinstance(called := names.get(name), FunctionType) and called in _recipes:
            names[name] = compiled(called)
    copy = FunctionType(source.__code__, names, source.__name__, source.__defaults__, source.__closure__)
    numba, options = _numba(), _OPTIONS | options
    if digest:
        # Numba watches only the function's own file, but files the cache under the function's name.
        copy.__qualname__ += f"_{digest}"
        with suppress(RuntimeError):  # Raised if the install and the home folder are both read-only.
            return numba.njit(copy, cache=True, **options)
        numba.config.CACHE_DIR = os.environ.get("SIGNTRELLIS_CACHE", "")
        with suppress(RuntimeError):
            return numba.njit(copy, cache=True, **options)
    return numba.njit(copy, **options)


@cache
def _numba() -> Any:
    import numba
    from numba.core import event

    class Listener(event.Listener):
        """Also pauses the garbage collector, whose searches would take a sixth of the time."""

        def __init__(self) -> None:
            self.was_collecting: list[bool] = []  # Compiling nests, but only one thread does it at a time.

        def on_start(self, event: event.Event) -> None:
            for watcher in _watchers.copy():
                watcher()
            self.was_collecting.append(gc.isenabled())
            gc.disable()

        def on_end(self, event: event.Event) -> None:
            if self.was_collecting and self.was_collecting.pop():
                gc.enable()

    event.register("numba:compile", Listener())
    return numba


@cache
def _source_digest(module: ModuleType) -> str:
    """A digest of this file, of a module's, and of every module that it reaches by relative imports."""
    modules, digest = [module, sys.modules[__name__]], hashlib.sha256()
    for importer in modules:
        source, imports = _read(importer)
        digest.update(source)
        for origin, names in imports:
            imported = sys.modules.get(resolve_name(origin, importer.__package__))
            values = [getattr(imported, name, None) for name in re.findall(r"\w+", names)]
            for found in (imported, *filter(inspect.ismodule, values)):
                if found and found not in modules and getattr(found, "__file__", None):
                    modules.append(found)
    return digest.hexdigest()[:8]


@cache
def _read(module: ModuleType) -> tuple[bytes, list[tuple[str, str]]]:
    source = Path(inspect.getfile(module)).read_text(encoding="utf-8")
    return source.encode(), _RELATIVE_IMPORT.findall(source)
