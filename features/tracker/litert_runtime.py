"""Running one network in LiteRT."""

import numpy as np
from ai_edge_litert.interpreter import Interpreter  # pyright: ignore[reportMissingImports]

from .metadata import UNIT_RANGE, stated_normalisation


class LiteRtNetwork:
    """A `runtime.Backend`."""

    def __init__(self, weights: bytes) -> None:
        self._mean, self._std = stated_normalisation(weights) or UNIT_RANGE
        self._interpreter = Interpreter(model_content=weights, num_threads=1)
        self._interpreter.allocate_tensors()
        self._input = self._interpreter.get_input_details()[0]["index"]
        self._outputs = [output["index"] for output in self._interpreter.get_output_details()]

    def __call__(self, rgb: np.ndarray) -> list[np.ndarray]:
        self._interpreter.set_tensor(self._input, (rgb[None].astype(np.float32) - self._mean) / self._std)
        self._interpreter.invoke()
        return [self._interpreter.get_tensor(index).ravel().astype(float) for index in self._outputs]

    def close(self) -> None:
        vars(self).pop("_interpreter", None)
