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
    model = table_at(weights, 0)
    for entry in tables(model, 6):  # Model.metadata
        if entry.String(entry.Pos + offset_of(entry, 0)) != METADATA_NAME:
            continue
        buffer = tables(model, 4)[entry.Get(Uint32Flags, entry.Pos + offset_of(entry, 1))]
        found = [table_at(weights, buffer.Vector(offset_of(buffer, 0)))]
        for field in (3, 2, 4):  # subgraph_metadata, input_tensor_metadata, process_units
            found = found and tables(found[0], field)
        if found:
            options = table_at(weights, found[0].Pos + offset_of(found[0], 1))
            return Normalisation(
                *(options.Get(Float32Flags, options.Vector(offset_of(options, it))) for it in (0, 1))
            )
    return None


def table_at(content: bytes, pointer: int) -> Table:
    """The table to which the offset at `pointer` leads."""
    return Table(content, Table(content, 0).Indirect(pointer))


def offset_of(table: Table, field: int) -> int:
    """Where the field lies within the table, or 0 if it is absent."""
    return table.Offset(4 + 2 * field)


def tables(table: Table, field: int) -> list[Table]:
    """A field that is a vector of tables."""
    if not (offset := offset_of(table, field)):
        return []
    return [
        table_at(table.Bytes, table.Vector(offset) + 4 * index) for index in range(table.VectorLen(offset))
    ]
