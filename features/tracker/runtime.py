"""Running one of MediaPipe's networks by itself: in MediaPipe, or in LiteRT where that has no wheel."""

from importlib.util import find_spec
from typing import Protocol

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
            self._backend = _load(weights)
            # MediaPipe logs from its own threads until the first picture has gone through.
            self._backend(np.zeros((side, side, 3), np.uint8))

    def __call__(self, rgb: np.ndarray) -> list[np.ndarray]:
        """The network's outputs, each flattened, for (side, side, 3) bytes."""
        return self._backend(rgb)

    def close(self) -> None:
        self._backend.close()


def _load(weights: bytes) -> Backend:
    """The markers in pyproject.toml install one of the two runtimes."""
    try:
        if not find_spec("mediapipe"):
            from .litert_runtime import LiteRtNetwork

            return LiteRtNetwork(weights)
        from .mediapipe_runtime import MediaPipeNetwork

        return MediaPipeNetwork(weights)
    except ImportError as error:
        raise SigntrellisError(
            f"The tracker can't be loaded ({error}). Install signtrellis again."
        ) from error
