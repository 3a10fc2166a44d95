"""What counts as a video, and which of its frames are tracked. Importing this loads no OpenCV."""

import math
from pathlib import Path
from typing import NamedTuple

import numpy as np

VIDEO_SUFFIXES = frozenset(
    {".3gp", ".avi", ".flv", ".gif", ".m2ts", ".m4v", ".mkv", ".mov", ".mp4"}
    | {".mpeg", ".mpg", ".mts", ".ogv", ".ts", ".webm", ".wmv"}
)
TRACKING_RATE = 15.0


class Frame(NamedTuple):
    time: float
    """Seconds from the start of the video or stream."""
    image: np.ndarray
    """(height, width, 3) bytes in OpenCV's order: blue, green, red."""


def is_video(path: str | Path) -> bool:
    return Path(path).suffix.lower() in VIDEO_SUFFIXES


def tick_of(time: float) -> int:
    """The tracking period that `time` falls in. The first frame of each period is the one tracked."""
    # The offset keeps the boundaries clear of 30 and 60 fps frames, whose timestamps are rounded.
    return math.floor(time * TRACKING_RATE + 0.1)
