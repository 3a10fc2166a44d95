"""NumPy's files, without pickle. An `.npz` file is the container of recordings and models."""

import math
import os
import zipfile
from collections.abc import Mapping
from pathlib import Path
from typing import IO, Any

import numpy as np
from numpy.lib import format as npy

from ..errors import SigntrellisError, located
from .files import atomic_path, kind_of, open_input

MAX_UNPACKED_BYTES = 2**30
MAX_ARRAYS = 10_000


def read_arrays(path: str | Path, kind: str) -> dict[str, np.ndarray]:
    """Read every array. `kind` names what the file should be, for messages."""
    with open_input(path) as file, located(path):
        if not (start := file.read(128)):
            raise SigntrellisError(f"is empty, so it is not a {kind}. Restore it or make it again.")
        try:
            with zipfile.ZipFile(file) as archive:
                members = archive.infolist()
                if len(members) > MAX_ARRAYS or sum(it.file_size for it in members) > MAX_UNPACKED_BYTES:
                    raise SigntrellisError(
                        f"unpacks to more than {MAX_UNPACKED_BYTES >> 20} MiB or {MAX_ARRAYS} arrays, "
                        f"the limit for a {kind}. Use a smaller one."
                    )
                return {it.filename.removesuffix(".npy"): _read_member(archive, it) for it in members}
        except SigntrellisError:
            raise
        # Damage surfaces as nearly any error, from zipfile, zlib, the tokenizer or numpy.
        except Exception as error:
            # A zip file starts with the name of its first member.
            if Path(path).suffix.lower() in (".npz", ".model") or (start[:2] == b"PK" and b".npy" in start):
                problem = f"is damaged, cut short or not a {kind}. Restore it or make it again."
            else:
                actual = f"{kind_of(path)}, " if kind_of(path) else ""
                problem = f"is {actual}not a {kind}. Check the name, and its place in the command."
            raise SigntrellisError(problem) from error


def read_array(path: str | Path) -> np.ndarray:
    """Read an `.npy` file."""
    with open_input(path) as file, located(path):
        if (size := os.fstat(file.fileno()).st_size) > MAX_UNPACKED_BYTES:
            raise SigntrellisError(f"is larger than the limit of {MAX_UNPACKED_BYTES >> 20} MiB. Split it.")
        try:
            return _read_array(file, size, "it")
        except SigntrellisError:
            raise
        except Exception as error:
            raise SigntrellisError("is damaged, cut short or not a NumPy array. Save it again.") from error


def write_arrays(path: str | Path, arrays: Mapping[str, Any]) -> None:
    """Write a compressed `.npz` file under exactly this name, whole or not at all."""
    plain = {name: np.asarray(values) for name, values in arrays.items()}
    if sum(array.nbytes for array in plain.values()) > MAX_UNPACKED_BYTES:
        raise SigntrellisError(
            f"{path}: would pass the limit of {MAX_UNPACKED_BYTES >> 20} MiB unpacked. Split the data."
        )
    with atomic_path(path) as scratch, zipfile.ZipFile(scratch, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, array in plain.items():
            with archive.open(f"{name}.npy", "w") as member:
                npy.write_array(member, array, allow_pickle=False)


def _read_member(archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> np.ndarray:
    # zipfile unpacks the other methods without a bound.
    if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise ValueError("not packed by numpy")
    with archive.open(member) as stream:
        return _read_array(stream, member.file_size, f"'{member.filename.removesuffix('.npy')}'")


def _read_array(stream: IO[bytes], stored_bytes: int, name: str) -> np.ndarray:
    """Unlike `np.load`, takes no more memory than `stored_bytes`, whatever the header claims."""
    major, _ = npy.read_magic(stream)
    read_header = npy.read_array_header_1_0 if major == 1 else npy.read_array_header_2_0
    shape, fortran_order, dtype = read_header(stream)
    if dtype.hasobject:
        raise SigntrellisError(f"{name} holds Python objects, which are never loaded. Save plain arrays.")
    size = math.prod(shape) * dtype.itemsize
    # An empty array could still claim endless rows.
    extent = math.prod(max(length, 1) for length in shape)
    if size != stored_bytes - stream.tell() or extent > MAX_UNPACKED_BYTES:
        raise ValueError("the header and the data disagree")
    return np.frombuffer(bytearray(stream.read(size)), dtype).reshape(
        shape, order="F" if fortran_order else "C"
    )
