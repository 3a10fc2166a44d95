"""OpenCV, imported so that it keeps quiet and a missing system library gives one line."""

import os

from ..errors import SigntrellisError
from ..native import native_logs_hidden

# A user who sets this variable gets the logs back.
os.environ.setdefault("OPENCV_LOG_LEVEL", "SILENT")
# Without this, many cameras take half a minute to open on Windows.
os.environ.setdefault("OPENCV_VIDEOIO_MSMF_ENABLE_HW_TRANSFORMS", "0")
# Seconds. By default each read of a silent camera blocks for ten on Linux.
os.environ.setdefault("OPENCV_VIDEOIO_V4L_SELECT_TIMEOUT", "1")

try:
    # Each bundles FFmpeg, and macOS warns of "mysterious crashes" as the second copy loads. Only FFmpeg's
    # camera classes are duplicated, and we use neither copy of them.
    with native_logs_hidden():
        import av  # noqa: F401
        import cv2
except ImportError as error:
    if ".so" not in str(error):
        raise
    raise SigntrellisError(
        f"OpenCV needs the system library {str(error).partition(':')[0]}. Install it: "
        "`sudo apt install libgl1 libglib2.0-0` on Debian or Ubuntu, `sudo dnf install mesa-libGL` on Fedora."
    ) from error

__all__ = ["cv2"]
