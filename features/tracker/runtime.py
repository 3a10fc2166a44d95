"""Running one of MediaPipe's networks by itself, quietly.

`HandLandmarker` decides for itself when to search for palms and where to look for each hand, and that is
where its time goes. `ImageEmbedder` returns the raw outputs of any image network, which leaves both to us.
"""

import importlib
import os
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from types import ModuleType, SimpleNamespace
from typing import Any

import numpy as np

from ..errors import SigntrellisError

# MediaPipe imports these for plotting and microphones, which takes five times as long as the rest of it.
_UNUSED_IMPORTS = ("matplotlib", "matplotlib.pyplot", "sounddevice")
_starting = threading.Lock()
_reading = threading.local()


class TfliteModel:
    def __init__(self, weights: bytes, side: int) -> None:
        self.side = side
        with _starting:
            self._mediapipe = _import_mediapipe()
            tasks = self._mediapipe.tasks
            options = tasks.vision.ImageEmbedderOptions(tasks.BaseOptions(model_asset_buffer=weights))
            with _native_logs_hidden():
                self._embedder = tasks.vision.ImageEmbedder.create_from_options(options)
                # It logs from its own threads until the first picture has gone through.
                self(np.zeros((side, side, 3), np.uint8))

    def __call__(self, rgb: np.ndarray) -> list[np.ndarray]:
        """The network's outputs, each flattened, for a square picture of `side` pixels."""
        image = self._mediapipe.Image(self._mediapipe.ImageFormat.SRGB, rgb)
        _reading.ours = True
        try:
            return [output.embedding for output in self._embedder.embed(image).embeddings]
        finally:
            _reading.ours = False

    def close(self) -> None:
        self._embedder.close()


class _Deferred(ModuleType):
    """Stands for a module, and imports it if it is ever used."""

    def __getattr__(self, name: str) -> Any:
        if sys.modules.get(self.__name__) is self:
            raise AttributeError(name)
        return getattr(importlib.import_module(self.__name__), name)


@cache
def _import_mediapipe() -> Any:
    deferred = {
        name: _Deferred(name) for name in _UNUSED_IMPORTS if name.partition(".")[0] not in sys.modules
    }
    sys.modules.update(deferred)
    try:
        mediapipe = importlib.import_module("mediapipe")
    except ImportError as error:
        raise SigntrellisError(f"MediaPipe can't be loaded ({error}). Install signtrellis again.") from error
    finally:
        for name in deferred:
            del sys.modules[name]
    _speed_up_results(mediapipe.tasks.vision.ImageEmbedderResult)
    return mediapipe


def _speed_up_results(result_type: Any) -> None:
    """MediaPipe copies outputs through a list, which takes a seventh of a palm search. Copy ours whole."""
    # Releases before its C interface return arrays already.
    if (by_list := getattr(result_type, "from_ctypes", None)) is None:
        return

    def from_ctypes(result: Any) -> Any:
        if not getattr(_reading, "ours", False):
            return by_list(result)
        outputs = result.embeddings[: result.embeddings_count]
        arrays = (
            np.ctypeslib.as_array(one.float_embedding, [one.values_count]).astype(float) for one in outputs
        )
        return result_type([SimpleNamespace(embedding=array) for array in arrays])

    result_type.from_ctypes = staticmethod(from_ctypes)


@contextmanager
def _native_logs_hidden() -> Iterator[None]:
    """MediaPipe has no switch for its log, and writes it straight to the process's standard error."""
    kept = os.dup(2)
    try:
        with open(os.devnull, "wb") as nowhere:
            os.dup2(nowhere.fileno(), 2)
        yield
    finally:
        os.dup2(kept, 2)
        os.close(kept)
