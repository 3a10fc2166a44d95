"""A `.tflite` file unpacked, for changes that reach all through it. Tensors are named by their numbers."""

from typing import Any

import flatbuffers
import numpy as np

from .runtime import schema


class Graph:
    """`operators` leaves out those that only widen a constant to 32 bits: `packed` puts back any needed."""

    def __init__(self, weights: bytes) -> None:
        self._schema = schema()
        self._model = self._schema.ModelT.InitFromObj(self._schema.Model.GetRootAsModel(weights, 0))
        (self._graph,) = self._model.subgraphs
        self._kinds = {code: name for name, code in vars(self._schema.BuiltinOperator).items()}
        self._widening = {it.outputs[0]: it for it in self._graph.operators if self.kind(it) == "DEQUANTIZE"}
        self.operators: list[Any] = [
            it for it in self._graph.operators if it.outputs[0] not in self._widening
        ]
        self.outputs: list[int] = list(self._graph.outputs)

    def kind(self, operator: Any) -> str:
        code = self._model.operatorCodes[operator.opcodeIndex]
        return self._kinds[max(code.builtinCode, code.deprecatedBuiltinCode)]

    def is_convolution(self, operator: Any) -> bool:
        return self.kind(operator) in ("CONV_2D", "DEPTHWISE_CONV_2D")

    def shape(self, tensor: int) -> np.ndarray:
        return self._graph.tensors[tensor].shape

    def constant(self, tensor: int) -> np.ndarray:
        """The values of a kernel or a bias."""
        stored = self._graph.tensors[self._widening[tensor].inputs[0]]
        return (
            self._model.buffers[stored.buffer].data.view(np.float16).astype(np.float32).reshape(stored.shape)
        )

    def add_constant(self, integers: np.ndarray, scales: np.ndarray, axis: int = 0) -> int:
        """A new tensor that stands for the integers times a scale for each place along `axis`."""
        self._model.buffers.append(made(self._schema.BufferT, data=integers.ravel().view(np.uint8)))
        kind = getattr(self._schema.TensorType, integers.dtype.name.upper())
        return self._add_tensor(
            self._quantisation(scales, 0, axis),
            shape=integers.shape,
            type=kind,
            buffer=len(self._model.buffers) - 1,
        )

    def add_bytes_like(self, tensor: int, scale: float, zero: int) -> int:
        """A new tensor of the same shape, in which the signed byte q stands for `scale * (q - zero)`."""
        quantisation = self._quantisation(np.array([scale]), zero)
        return self._add_tensor(quantisation, shape=self.shape(tensor), type=self._schema.TensorType.INT8)

    def add_operator(self, kind: str, source: int, result: int) -> None:
        code, codes = getattr(self._schema.BuiltinOperator, kind), self._model.operatorCodes
        codes.append(made(self._schema.OperatorCodeT, builtinCode=code, deprecatedBuiltinCode=code))
        self.operators.append(
            made(self._schema.OperatorT, opcodeIndex=len(codes) - 1, inputs=[source], outputs=[result])
        )

    def packed(self) -> bytes:
        """The file, without the constants that are no longer read."""
        read = {tensor for operator in self.operators for tensor in operator.inputs}
        for tensor in self._widening.keys() - read:
            self._model.buffers[self._graph.tensors[self._widening[tensor].inputs[0]].buffer].data = None
        self._graph.operators = [
            it for tensor, it in self._widening.items() if tensor in read
        ] + self.operators
        self._graph.outputs = self.outputs
        builder = flatbuffers.Builder(1 << 22)
        builder.Finish(self._model.Pack(builder), b"TFL3")
        return bytes(builder.Output())

    def _quantisation(self, scales: np.ndarray, zero: int, axis: int = 0) -> Any:
        return made(
            self._schema.QuantizationParametersT,
            scale=scales.astype(np.float32),
            zeroPoint=np.full(len(scales), zero, np.int64),
            quantizedDimension=axis,
        )

    def _add_tensor(self, quantisation: Any, **fields: Any) -> int:
        self._graph.tensors.append(made(self._schema.TensorT, quantization=quantisation, **fields))
        return len(self._graph.tensors) - 1


def made(kind: type, **fields: Any) -> Any:
    """A table of a FlatBuffers schema. Older schemas' classes take no arguments."""
    table = kind()
    vars(table).update(fields)
    return table
