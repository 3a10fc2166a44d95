"""Landmarks of videos already tracked, filed by the video's content and the tracker that made them."""

import hashlib
import os
from functools import cache
from pathlib import Path

from ... import features
from ...features.io.files import open_input
from ...features.tracker.subject import Crop
from ...features.tracker.weights import cache_folder

_BLOCK = 1 << 20
_BLOCKS_READ = 16


def entry_for(video: Path, crop: Crop | None = None) -> Path:
    """The file in which this video's people are cached, or will be. It serves every choice of person."""
    digest = hashlib.sha256(_tracker_digest() + repr(crop).encode())
    with open_input(video) as file:
        status = os.fstat(file.fileno())
        if status.st_size <= _BLOCK * _BLOCKS_READ:
            digest.update(file.read())
        else:
            # Reading all of a large video would make the second run slow.
            digest.update(f"{status.st_size} {status.st_mtime_ns}".encode())
            for index in range(_BLOCKS_READ):
                file.seek((status.st_size - _BLOCK) * index // (_BLOCKS_READ - 1))
                digest.update(file.read(_BLOCK))
    name = digest.hexdigest()
    return cache_folder() / "landmarks" / name[:2] / f"{name[2:40]}.npz"


@cache
def _tracker_digest() -> bytes:
    """Covers the tracker's source, its default settings included, so that any change starts afresh."""
    folder = Path(features.__file__).parent
    sources = [folder / "io" / f"{name}.py" for name in ("media", "truncation", "video")]
    sources += [
        folder / "geometry.py",
        *sorted(folder.glob("tracker/*.py")),
        *(Path(__file__).with_name(name) for name in ("cast.py", "chunks.py")),
    ]
    return hashlib.sha256(b"".join(source.read_bytes() for source in sources)).digest()
