"""Running one network in LiteRT."""

import numpy as np
from ai_edge_litert import schema_py_generated as schema  # noqa: F401
from ai_edge_litert.interpreter import Interpreter

from ..io.opencv import cv2
from .metadata import UNIT_RANGE, stated_normalisation


class Network:
    """A `runtime.Backend`."""

    def __init__(self, weights: bytes) -> None:
        mean, std = stated_normalisation(weights) or UNIT_RANGE
        self._normalised = (np.arange(256, dtype=np.float32) - mean) / std
        self._interpreter = Interpreter(model_content=weights, num_threads=1)
        self._interpreter.allocate_tensors()
        self._input = self._interpreter.tensor(self._interpreter.get_input_details()[0]["index"])
        self._outputs = [output["index"] for output in self._interpreter.get_output_details()]

    def __call__(self, rgb: np.ndarray) -> list[np.ndarray]:
        cv2.LUT(rgb, self._normalised, self._input()[0])
        self._interpreter.invoke()
        return [self._interpreter.get_tensor(index).ravel().astype(float) for index in self._outputs]

    def close(self) -> None:
        del self._interpreter, self._input
