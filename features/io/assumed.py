"""What a file doesn't state, and has to be assumed. Importing this loads no NumPy."""

from dataclasses import dataclass
from numbers import Real

from ..errors import ArgumentError

USUAL_FPS = 15
"""Of frames saved one by one: about what a loop of camera, MediaPipe and disk reaches on a laptop."""
FPS_RANGE = 2, 1000
ASPECT_RANGE = 0.1, 10


@dataclass(frozen=True)
class Assumed:
    """The user's word on files that state no frame rate, or no shape of picture. None: the format's usual."""

    fps: float | None = None
    aspect: float | None = None
    """The picture's width over its height."""

    def __post_init__(self) -> None:
        for name, (least, most) in ("fps", FPS_RANGE), ("aspect", ASPECT_RANGE):
            value = getattr(self, name)
            if value is not None and not (isinstance(value, Real) and least <= float(value) <= most):
                raise ArgumentError(f"{name} must be a number from {least} to {most}, not {value!r}.")


USUAL = Assumed()
