"""Running one network inside MediaPipe.

`HandLandmarker` decides for itself when to search for palms and where to look for each hand, and that is
where its time goes. `ImageEmbedder` returns the raw outputs of any image network, which leaves both to us.
"""

import ctypes
import importlib
import sys
from functools import cache
from types import ModuleType
from typing import Any

import flatbuffers
import numpy as np

from .editing import with_metadata
from .metadata import UNIT_RANGE, stated_normalisation

# MediaPipe imports these for plotting and microphones, which takes five times as long as the rest of it.
_UNUSED_IMPORTS = ("matplotlib", "matplotlib.pyplot", "sounddevice")
_C_INTERFACE_VERSION = "0.10.32"


class MediaPipeNetwork:
    """A `runtime.Backend`."""

    def __init__(self, weights: bytes) -> None:
        self._mediapipe = _import_mediapipe()
        tasks = self._mediapipe.tasks
        weights = weights if stated_normalisation(weights) else _with_unit_range(weights)
        options = tasks.vision.ImageEmbedderOptions(tasks.BaseOptions(model_asset_buffer=weights))
        self._embedder = tasks.vision.ImageEmbedder.create_from_options(options)

    def __call__(self, rgb: np.ndarray) -> list[np.ndarray]:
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


def _with_unit_range(weights: bytes) -> bytes:
    """The network with `UNIT_RANGE` as its metadata: MediaPipe refuses one that states no normalisation."""
    from mediapipe.tasks.metadata import metadata_schema_py_generated as about

    def made(kind: type, **fields: Any) -> Any:
        table = kind()
        vars(table).update(fields)
        return table

    options = made(about.NormalizationOptionsT, mean=[UNIT_RANGE.mean], std=[UNIT_RANGE.std])
    unit = made(
        about.ProcessUnitT, optionsType=about.ProcessUnitOptions.NormalizationOptions, options=options
    )
    graph = made(
        about.SubGraphMetadataT, inputTensorMetadata=[made(about.TensorMetadataT, processUnits=[unit])]
    )
    builder = flatbuffers.Builder()
    builder.Finish(made(about.ModelMetadataT, subgraphMetadata=[graph]).Pack(builder), b"M001")
    return with_metadata(weights, bytes(builder.Output()))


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
    finally:
        for name in deferred:
            del sys.modules[name]
