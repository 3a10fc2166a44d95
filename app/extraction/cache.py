"""Landmarks of videos already tracked, filed by the video's content and the tracker that made them."""

import hashlib
import os
from collections.abc import Iterator
from functools import cache
from itertools import chain
from pathlib import Path

from ... import features
from ...features.io.files import open_input
from ...features.io.stills import files_of
from ...features.tracker.subject import ANYONE, Subject
from ...features.tracker.weights import cache_folder

_BLOCK = 1 << 20
_BLOCKS_READ = 16


def entry_for(video: Path, subject: Subject = ANYONE) -> Path:
    """The file in which this video's people are cached, or will be. It serves every choice of person."""
    settings = (subject.crop, subject.fps) if os.path.isdir(video) else subject.crop
    digest = hashlib.sha256(_tracker_digest() + repr(settings).encode())
    for block in chain.from_iterable(map(_blocks, files_of(video))):
        digest.update(block)
    name = digest.hexdigest()
    return cache_folder() / "landmarks" / name[:2] / f"{name[2:40]}.npz"


def _blocks(path: Path) -> Iterator[bytes]:
    with open_input(path) as file:
        status = os.fstat(file.fileno())
        if status.st_size <= _BLOCK * _BLOCKS_READ:
            yield file.read()
        else:
            # Reading all of a large video would make the second run slow.
            yield f"{status.st_size} {status.st_mtime_ns}".encode()
            for index in range(_BLOCKS_READ):
                file.seek((status.st_size - _BLOCK) * index // (_BLOCKS_READ - 1))
                yield file.read(_BLOCK)


@cache
def _tracker_digest() -> bytes:
    """Covers the tracker's source, its default settings included, so that any change starts afresh."""
    folder = Path(features.__file__).parent
    sources = [
        folder / "io" / f"{name}.py" for name in ("media", "pictures", "stills", "truncation", "video")
    ]
    sources += [
        folder / "geometry.py",
        *sorted(folder.glob("tracker/*.py")),
        *folder.glob("tracker/*.npz"),
        *(Path(__file__).with_name(name) for name in ("cast.py", "chunks.py", "photos.py")),
    ]
    return hashlib.sha256(b"".join(source.read_bytes() for source in sources)).digest()
