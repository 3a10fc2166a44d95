"""Whom to follow, and in which part of the picture. Importing this loads no OpenCV."""

from dataclasses import dataclass
from numbers import Integral
from typing import TYPE_CHECKING, Literal

from ..errors import ArgumentError, SigntrellisError
from ..io.assumed import Assumed

if TYPE_CHECKING:
    import numpy as np

Side = Literal["left", "right"]
Crop = tuple[int, int, int, int]
"""X and Y of the top left corner, then width and height, in pixels of the upright picture."""


@dataclass(frozen=True)
class Subject:
    """`person` is a side of the picture as the camera gives it. With None, the one who signs is followed.

    `fps` and `aspect` are for files that don't state their own: see `Assumed`.
    """

    person: Side | None = None
    crop: Crop | None = None
    fps: float | None = None
    aspect: float | None = None

    def __post_init__(self) -> None:
        Assumed(self.fps, self.aspect)  # Checks them.
        if self.person not in (None, "left", "right"):
            raise ArgumentError(f"person must be 'left', 'right' or None, not {self.person!r}.")
        if self.crop is not None:
            crop = tuple(self.crop) if isinstance(self.crop, tuple | list) else ()
            whole = len(crop) == 4 and all(isinstance(it, Integral) for it in crop)
            if not whole or min(crop[:2]) < 0 or min(crop[2:]) < 2:
                raise ArgumentError(f"crop must be (x, y, width, height) in whole pixels, not {self.crop!r}.")
            object.__setattr__(self, "crop", tuple(map(int, crop)))

    @property
    def assumed(self) -> Assumed:
        return Assumed(self.fps, self.aspect)

    def cut(self, image: "np.ndarray") -> "np.ndarray":
        """The cropped part of a (height, width, 3) picture, as a view."""
        rows, columns = self.window(image.shape[1], image.shape[0])
        return image[rows, columns]

    def window(self, width: int, height: int) -> tuple[slice, slice]:
        """The crop's rows and columns in a picture of this size. Raises if it does not fit."""
        x, y, wide, high = self.crop or (0, 0, width, height)
        if x + wide > width or y + high > height:
            raise SigntrellisError(
                f"The crop {x},{y},{wide},{high} reaches past the picture, which is {width}x{height}. "
                "Give X,Y,W,H: the top left corner, then the width and height."
            )
        return slice(y, y + high), slice(x, x + wide)


ANYONE = Subject()
