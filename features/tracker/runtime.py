"""Running one of MediaPipe's networks by itself, quietly.

`HandLandmarker` decides for itself when to search for palms and where to look for each hand, and that is
where its time goes. `ImageEmbedder` returns the raw outputs of any image network, which leaves both to us.
"""

import ctypes
import importlib
import os
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from types import ModuleType
from typing import Any

import numpy as np

from ..errors import SigntrellisError

# MediaPipe imports these for plotting and microphones, which takes five times as long as the rest of it.
_UNUSED_IMPORTS = ("matplotlib", "matplotlib.pyplot", "sounddevice")
_C_INTERFACE_VERSION = "0.10.32"
_starting = threading.Lock()


class TfliteModel:
    """One network, which takes square pictures of `side` pixels."""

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
        if self._mediapipe.__version__ == _C_INTERFACE_VERSION:
            return self._run_through_c(image)
        return [output.embedding for output in self._embedder.embed(image).embeddings]

    def close(self) -> None:
        self._embedder.close()

    def _run_through_c(self, image: Any) -> list[np.ndarray]:
        """As `embed`, which in this release copies outputs through a list, at 6% of all tracking time."""
        from mediapipe.tasks.python.components.containers.embedding_result_c import EmbeddingResultC

        library, result = self._embedder._lib, EmbeddingResultC()
        library.MpImageEmbedderEmbedImage(
            self._embedder._handle, image._image_ptr, None, ctypes.byref(result)
        )
        outputs = [
            np.ctypeslib.as_array(output.float_embedding, [output.values_count]).astype(float)
            for output in result.embeddings[: result.embeddings_count]
        ]
        library.MpImageEmbedderCloseResult(ctypes.byref(result))
        return outputs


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
        return importlib.import_module("mediapipe")
    except ImportError as error:
        raise SigntrellisError(f"MediaPipe can't be loaded ({error}). Install signtrellis again.") from error
    finally:
        for name in deferred:
            del sys.modules[name]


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
