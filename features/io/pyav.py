"""What we use of PyAV that its older releases lack.

Apple silicon before macOS 14 has no wheel of a release after 15. There, converting pictures is slower, and
an AVI's index can't be read.
"""

import av
import numpy as np
from av.container import InputContainer
from av.video.reformatter import VideoReformatter

_IS_OLD = tuple(map(int, av.__version__.split(".")[:2])) < (19, 2)


def to_bgr(reformatter: VideoReformatter, frame: av.VideoFrame, width: int, height: int) -> np.ndarray:
    """(height, width, 3) bytes, whose rows may be padded."""
    if _IS_OLD:
        return reformatter.reformat(frame, width, height, "bgr24").to_ndarray()
    if width % 16:
        return reformatter.reformat(frame, width, height, "bgr24", threads=1).to_ndarray()
    # NumPy allocates much faster than FFmpeg, but PyAV takes its memory only at these widths.
    image = np.empty((height, width, 3), np.uint8)
    reformatter.reformat_to(frame, av.VideoFrame.from_numpy_buffer(image, "bgr24"), threads=1)
    return image


def thinned(reformatter: VideoReformatter, frame: av.VideoFrame, width: int, height: int) -> av.VideoFrame:
    """A smaller frame, made by leaving pixels out, which is quicker than averaging them."""
    threads = {} if _IS_OLD else {"threads": 1}
    return reformatter.reformat(frame, width, height, interpolation="POINT", **threads)  # pyright: ignore[reportArgumentType]


def last_indexed(stream: av.VideoStream) -> int | None:
    """The timestamp of the last entry in the stream's index."""
    return None if _IS_OLD or not stream.index_entries else stream.index_entries[-1].timestamp


def states_duration(container: InputContainer) -> bool:
    """Whether the duration is known to be the header's, rather than FFmpeg's estimate."""
    if _IS_OLD:  # An estimate is also given to each stream.
        return all(stream.duration is None for stream in container.streams)
    return container.duration_estimation_method == "stream"
