"""Running one network inside MediaPipe, whose `ImageEmbedder` returns any network's raw outputs."""

from typing import Any

import flatbuffers
import mediapipe
import numpy as np
from mediapipe.tasks.metadata import metadata_schema_py_generated as about
from mediapipe.tasks.metadata import schema_py_generated as schema  # noqa: F401

from .editing import with_metadata
from .graph import made
from .metadata import UNIT_RANGE, stated_normalisation


class Network:
    """A `runtime.Backend`."""

    def __init__(self, weights: bytes) -> None:
        tasks: Any = mediapipe.tasks
        weights = weights if stated_normalisation(weights) else _with_unit_range(weights)
        options = tasks.vision.ImageEmbedderOptions(tasks.BaseOptions(model_asset_buffer=weights))
        self._embedder = tasks.vision.ImageEmbedder.create_from_options(options)

    def __call__(self, rgb: np.ndarray) -> list[np.ndarray]:
        image = mediapipe.Image(mediapipe.ImageFormat.SRGB, rgb)
        return [output.embedding for output in self._embedder.embed(image).embeddings]

    def close(self) -> None:
        self._embedder.close()


def _with_unit_range(weights: bytes) -> bytes:
    """The network with `UNIT_RANGE` as its metadata: MediaPipe refuses one that states no normalisation."""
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
