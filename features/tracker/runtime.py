"""Running one of MediaPipe's networks by itself.

MediaPipe's `HandLandmarker` decides when to search for palms and where to look for each hand, and that is
where its time goes. So the networks run in LiteRT, the engine inside MediaPipe. Where LiteRT has no wheel,
they run through MediaPipe, more slowly.
"""

from importlib import import_module
from importlib.util import find_spec
from typing import Any, Protocol

import numpy as np

from ..errors import SigntrellisError
from ..native import native_logs_hidden


class Backend(Protocol):
    """A network in one runtime. It is made from the bytes of a `.tflite` file."""

    def __call__(self, rgb: np.ndarray) -> list[np.ndarray]: ...

    def close(self) -> None: ...


class TfliteModel:
    """One network, which takes square pictures of `side` pixels."""

    def __init__(self, weights: bytes, side: int) -> None:
        self.side = side
        with native_logs_hidden():
            self._backend: Backend = _runtime().Network(weights)
            # MediaPipe logs from its own threads until the first picture has gone through.
            self._backend(np.zeros((side, side, 3), np.uint8))

    def __call__(self, rgb: np.ndarray) -> list[np.ndarray]:
        """The network's outputs, each flattened, for (side, side, 3) bytes."""
        return self._backend(rgb)

    def close(self) -> None:
        self._backend.close()


def schema() -> Any:
    """The classes of TensorFlow Lite's `schema.fbs`, which come with each runtime."""
    return _runtime().schema


def _runtime() -> Any:
    """The markers in pyproject.toml install LiteRT wherever it has a wheel."""
    try:
        return import_module(
            ".litert_runtime" if find_spec("ai_edge_litert") else ".mediapipe_runtime", __package__
        )
    except ImportError as error:
        raise SigntrellisError(
            f"The tracker can't be loaded ({error}). Install signtrellis again."
        ) from error
