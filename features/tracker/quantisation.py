"""Turning a network's convolutions into 8-bit ones (Jacob et al., 2018), which take under half the time.

Rounding alone would move a hand's joints by three pixels in 224. Two remedies from Nagel et al. (2019) bring
that under one: each channel is stretched to fill the 8 bits, and each bias makes up for its rounded weights.
"""

from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

import numpy as np

from ..io.archive import read_arrays
from .graph import Graph
from .runtime import schema

HAND_ACTIVATIONS = Path(__file__).with_name("hand_activations.npz")
_HEADROOM = 1.3  # Beyond the measured range, for pictures unlike those measured.
_MOST_STRETCH = 50


class Activations(NamedTuple):
    """For each channel of a tensor, over many pictures."""

    lowest: np.ndarray
    highest: np.ndarray
    mean: np.ndarray


class _Grid(NamedTuple):
    """The byte q of channel c stands for `shrink[c] * scale * (q - zero)`."""

    shrink: np.ndarray
    scale: float
    zero: int


def hand_activations() -> dict[int, Activations]:
    """Those of the hand network, by tensor, as `pretraining/hand_activations.py` measured them."""
    stored = read_arrays(HAND_ACTIVATIONS, "part of signtrellis")
    return {int(tensor): Activations(*rows.astype(np.float32)) for tensor, rows in stored.items()}


def quantised(weights: bytes, activations: Mapping[int, Activations]) -> bytes:
    """The network with all but its last convolution in 8 bits. Its inputs and outputs stay as they were."""
    graph, relu6 = Graph(weights), schema().ActivationFunctionType.RELU6
    convolutions = [it for it in graph.operators if graph.is_convolution(it)][:-1]
    others = [it for it in graph.operators if it not in convolutions]
    read_as_floats = {tensor for operator in others for tensor in operator.inputs}
    as_bytes: dict[int, tuple[int, _Grid]] = {}

    def twin(tensor: int, *, stretch: bool, ceiling: float = np.inf) -> int:
        grid = _grid(activations[tensor], ceiling, stretch=stretch)
        as_bytes[tensor] = graph.add_bytes_like(tensor, grid.scale, grid.zero), grid
        return as_bytes[tensor][0]

    operators, graph.operators = graph.operators, []
    for operator in operators:
        if operator in others:
            graph.operators.append(operator)
            continue
        (source, kernel, bias), (result,) = operator.inputs, operator.outputs
        if source not in as_bytes:
            graph.add_operator("QUANTIZE", source, twin(source, stretch=False))
        capped = operator.builtinOptions.fusedActivationFunction == relu6
        # Only a convolution can undo a stretch, by its weights.
        operator.outputs = [
            twin(result, stretch=result not in read_as_floats, ceiling=6 if capped else np.inf)
        ]
        axis = 3 if graph.kind(operator) == "DEPTHWISE_CONV_2D" else 0
        (source_bytes, before), (_, after) = as_bytes[source], as_bytes[result]
        kernel, bias, scales = _rounded(
            graph.constant(kernel), graph.constant(bias), axis, before, after, activations[source].mean
        )
        operator.inputs = [
            source_bytes,
            graph.add_constant(kernel, scales, axis),
            graph.add_constant(bias, scales * before.scale),
        ]
        graph.operators.append(operator)
        if result in read_as_floats:
            graph.add_operator("DEQUANTIZE", operator.outputs[0], result)
    return graph.packed()


def _grid(seen: Activations, ceiling: float, *, stretch: bool) -> _Grid:
    low, high = _HEADROOM * np.minimum(seen.lowest, 0), np.minimum(_HEADROOM * seen.highest, ceiling)
    reach = np.maximum(high, -low)
    shrink = np.maximum(reach / reach.max(), 1 / _MOST_STRETCH if stretch else 1)
    bottom, top = float((low / shrink).min()), float((high / shrink).max())
    scale = (top - bottom) / 255
    return _Grid(shrink, scale, round(-128 - bottom / scale))


def _rounded(
    kernel: np.ndarray, bias: np.ndarray, axis: int, before: _Grid, after: _Grid, mean: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """An integer kernel and bias, and a scale for each output channel, which lie along `axis`."""
    within = tuple({0, 1, 2, 3} - {axis})
    kernel = kernel * before.shrink
    steps = np.maximum(np.abs(kernel).max(axis=within, keepdims=True) / 127, 1e-6)
    rounded = np.rint(kernel / steps)
    bias = bias + ((kernel - rounded * steps) * (mean / before.shrink)).sum(axis=within)
    steps = steps.ravel()
    bias = np.rint(bias / (steps * before.scale)).clip(-(2**30), 2**30)
    return rounded.astype(np.int8), bias.astype(np.int32), steps / after.shrink
