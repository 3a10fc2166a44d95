"""Changing a `.tflite` file without unpacking it, which would take longer than loading it.

Offsets in a FlatBuffer point forwards. So the changed tables are written in front of the old file, and refer
into it for all else. The field numbers are those of TensorFlow Lite's `schema.fbs`.
"""

from collections.abc import Callable, Sequence

import flatbuffers
import numpy as np
from flatbuffers.number_types import Int8Flags, Int32Flags, Uint32Flags
from flatbuffers.table import Table

from .metadata import METADATA_NAME, offset_of, table_at, tables

_VERSION, _SUBGRAPHS, _BUFFERS, _METADATA = 0, 2, 4, 6  # of Model
_TENSORS, _INPUTS, _OUTPUTS, _OPERATORS, _NAME = 0, 1, 2, 3, 4  # of SubGraph; 1 and 2 also of Operator
_SHAPE, _TYPE, _BUFFER = 0, 1, 2  # of Tensor
_INT32 = 2  # of TensorType
_STRIDE = 32  # pixels, of a detector's coarsest layer
_SCHEMA_VERSION = 3
_ALIGNMENT = 16  # bytes, of the weights


def with_first_outputs(weights: bytes, count: int) -> bytes:
    """The network with only its first `count` outputs, and only the operators that those need."""
    edit = _Edit(weights)
    (graph,) = tables(edit.model, _SUBGRAPHS)
    outputs = _integers(graph, _OUTPUTS)[:count]
    needed, kept = set(outputs), []
    for operator in reversed(tables(graph, _OPERATORS)):
        if not needed.isdisjoint(_integers(operator, _OUTPUTS)):
            needed.update(_integers(operator, _INPUTS))
            kept.append(edit.old(operator))
    changes = {_OUTPUTS: edit.vector(outputs, edit.builder.PrependInt32), _OPERATORS: edit.vector(kept[::-1])}
    pruned = edit.table(edit.old_fields(graph, range(_NAME + 1)) | changes)
    return edit.finish({_SUBGRAPHS: edit.vector([pruned])})


def with_input_side(weights: bytes, side: int) -> bytes:
    """A fully convolutional detector, for pictures of another side: a multiple of 32 pixels."""
    content = bytearray(weights)
    model = table_at(content, 0)  # pyright: ignore[reportArgumentType]
    (graph,), buffers = tables(model, _SUBGRAPHS), tables(model, _BUFFERS)
    tensors = tables(graph, _TENSORS)
    # These arrays are views of `content`.
    shapes = [it.GetVectorAsNumpy(Int32Flags, offset_of(it, _SHAPE)) for it in tensors]
    old, new = int(shapes[_integers(graph, _INPUTS)[0]][1]) // _STRIDE, side // _STRIDE
    for tensor, shape in zip(tensors, shapes, strict=True):
        if len(shape) == 4 and shape[0] == 1 and shape[1] % old == 0:  # A picture, or features of it.
            shape[1:3] = shape[1:3] // old * new
        elif len(shape) == 3 and shape[1] % old**2 == 0:  # A row for each anchor.
            shape[1] = shape[1] // old**2 * new**2
        elif shape.tolist() == [2] and _type_of(tensor) == _INT32:  # The size of enlarged features.
            buffer = buffers[tensor.Get(Uint32Flags, tensor.Pos + offset_of(tensor, _BUFFER))]
            size = np.frombuffer(content, np.int32, 2, buffer.Vector(offset_of(buffer, 0)))
            size[:] = size // old * new
    return bytes(content)


def with_metadata(weights: bytes, metadata: bytes) -> bytes:
    """The network with this packed `ModelMetadata`, in place of any metadata that it had."""
    edit = _Edit(weights)
    buffers = [edit.old(buffer) for buffer in tables(edit.model, _BUFFERS)]
    entry = edit.table({0: edit.builder.CreateString(METADATA_NAME)}, number=(1, len(buffers)))
    buffers.append(edit.table({0: edit.aligned(metadata)}))
    return edit.finish({_BUFFERS: edit.vector(buffers), _METADATA: edit.vector([entry])})


class _Edit:
    """A new file that ends with the old one. Methods return offsets, as `flatbuffers.Builder`'s do."""

    def __init__(self, weights: bytes) -> None:
        self.builder, self.model = flatbuffers.Builder(len(weights) + (1 << 16)), table_at(weights, 0)
        self._start = self.aligned(weights) - 4  # After the vector's length.

    def aligned(self, content: bytes) -> int:
        self.builder.Prep(_ALIGNMENT, len(content))
        return self.builder.CreateByteVector(content)

    def old(self, table: Table) -> int:
        return self._start - table.Pos

    def old_fields(self, table: Table, fields: range) -> dict[int, int]:
        """Those of these fields that the table has. None of them may be a number."""
        places = {field: offset_of(table, field) for field in fields}
        return {field: self._start - table.Indirect(table.Pos + at) for field, at in places.items() if at}

    def vector(self, items: Sequence[int], prepend: Callable[[int], None] | None = None) -> int:
        self.builder.StartVector(4, len(items), 4)
        for item in reversed(items):
            (prepend or self.builder.PrependUOffsetTRelative)(item)
        return self.builder.EndVector()

    def table(self, offsets: dict[int, int], number: tuple[int, int] | None = None) -> int:
        """`number` is one more field, and its value."""
        self.builder.StartObject(_METADATA + 1)
        for field, offset in offsets.items():
            self.builder.PrependUOffsetTRelativeSlot(field, offset, 0)
        if number:
            self.builder.PrependUint32Slot(*number, 0)
        return self.builder.EndObject()

    def finish(self, changes: dict[int, int]) -> bytes:
        fields = self.old_fields(self.model, range(_VERSION + 1, _METADATA + 1)) | changes
        self.builder.Finish(self.table(fields, number=(_VERSION, _SCHEMA_VERSION)), b"TFL3")
        return bytes(memoryview(self.builder.Bytes)[self.builder.Head() :])


def _integers(table: Table, field: int) -> list[int]:
    return table.GetVectorAsNumpy(Int32Flags, offset_of(table, field)).tolist()


def _type_of(tensor: Table) -> int:
    return tensor.GetSlot(4 + 2 * _TYPE, 0, Int8Flags)
