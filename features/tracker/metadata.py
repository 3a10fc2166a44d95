"""How a `.tflite` file says that its input is to be scaled.

The field numbers are those of TensorFlow Lite's `schema.fbs` and `metadata_schema.fbs`. LiteRT has no reader
for the second.
"""

from typing import NamedTuple

from flatbuffers.number_types import Float32Flags, Uint32Flags
from flatbuffers.table import Table

METADATA_NAME = b"TFLITE_METADATA"


class Normalisation(NamedTuple):
    """The network takes (byte - mean) / std."""

    mean: float
    std: float


UNIT_RANGE = Normalisation(0.0, 255.0)
"""What those of MediaPipe's networks take that state no normalisation."""


def stated_normalisation(weights: bytes) -> Normalisation | None:
    """The normalisation of the network's first input, if its metadata has one."""
    model = _table_at(weights, 0)
    for entry in _tables(model, 6):  # Model.metadata
        if entry.String(entry.Pos + _offset(entry, 0)) != METADATA_NAME:
            continue
        buffer = _tables(model, 4)[entry.Get(Uint32Flags, entry.Pos + _offset(entry, 1))]
        found = [_table_at(weights, buffer.Vector(_offset(buffer, 0)))]
        for field in (3, 2, 4):  # subgraph_metadata, input_tensor_metadata, process_units
            found = found and _tables(found[0], field)
        if found:
            options = _table_at(weights, found[0].Pos + _offset(found[0], 1))
            return Normalisation(
                *(options.Get(Float32Flags, options.Vector(_offset(options, it))) for it in (0, 1))
            )
    return None


def _table_at(content: bytes, pointer: int) -> Table:
    return Table(content, Table(content, 0).Indirect(pointer))


def _offset(table: Table, field: int) -> int:
    return table.Offset(4 + 2 * field)


def _tables(table: Table, field: int) -> list[Table]:
    if not (offset := _offset(table, field)):
        return []
    return [
        _table_at(table.Bytes, table.Vector(offset) + 4 * index) for index in range(table.VectorLen(offset))
    ]
