"""Reading a photo, or a folder of numbered pictures as a video."""

import math
from collections.abc import Generator, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Self

import numpy as np
from PIL import Image, ImageOps

from ..errors import SigntrellisError, located
from ..tracker.subject import ANYONE, Subject
from .assumed import USUAL_FPS
from .files import open_input
from .media import Frame, tick_of
from .stills import frame_files

_FORMATS = "JPEG", "PNG", "WEBP", "BMP", "TIFF", "PPM"
_THUMBNAIL_SIDE = 48
_ENOUGH_SIDE = 1000  # Pixels. A phone's JPEG is decoded at a half or a quarter of its size, down to this.


class FrameFolder:
    """A folder of numbered pictures, with what tracking needs of a `Video`."""

    def __init__(self, path: str | Path, *, subject: Subject = ANYONE) -> None:
        self.path, self._subject = Path(path), subject
        self._files, self._fps = frame_files(path), subject.fps or USUAL_FPS
        self.stated_duration = len(self._files) / self._fps

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        pass

    def can_seek(self) -> bool:
        return True

    def tracked_frames(self, start: float = 0.0, end: float = math.inf) -> Generator[Frame]:
        """Only the frames that the tracker would not skip, from `start` until before `end`."""
        for number, file in enumerate(self._files):
            time = number / self._fps
            if start <= time < end and tick_of(time) != tick_of((number - 1) / self._fps):
                yield Frame(time, read_picture(file, self._subject))


def read_picture(path: str | Path, subject: Subject = ANYONE) -> np.ndarray:
    """(height, width, 3) bytes in BGR order, turned upright as its EXIF data says, and cropped."""
    with _opened(path) as picture:
        if subject.crop is None:
            picture.draft("RGB", (_ENOUGH_SIDE, _ENOUGH_SIDE))
        image = np.asarray(ImageOps.exif_transpose(picture).convert("RGBA"))[..., 2::-1]
    with located(path):
        return np.ascontiguousarray(subject.cut(image))


def thumbnail(path: Path) -> np.ndarray:
    """A small grey copy in the picture's own proportions, quick to read and to compare."""
    with _opened(path) as picture:
        picture.draft("L", (_THUMBNAIL_SIDE, _THUMBNAIL_SIDE))
        return np.asarray(ImageOps.contain(picture.convert("L"), (_THUMBNAIL_SIDE, _THUMBNAIL_SIDE)))


@contextmanager
def _opened(path: str | Path) -> Iterator[Image.Image]:
    with open_input(path) as file:
        try:
            with Image.open(file, formats=_FORMATS) as picture:
                yield picture
        except Image.DecompressionBombError as error:
            raise SigntrellisError(f"{path}: has too many pixels. Scale it down.") from error
        except Exception as error:  # Each format's decoder raises errors of its own.
            raise SigntrellisError(
                f"{path}: is damaged or not a picture that can be read. Save it as a JPEG."
            ) from error
