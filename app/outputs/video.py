"""A copy of a video with the hands and the signs drawn on it."""

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from fractions import Fraction
from itertools import chain
from pathlib import Path

import av
import numpy as np
from av.error import FFmpegError
from av.video.reformatter import Colorspace
from tqdm import tqdm

from ...features.errors import SigntrellisError
from ...features.io.files import atomic_path
from ...features.io.media import Frame, is_video
from ...features.recording import Recording
from ...features.tracker.subject import Subject
from ..display.figure import annotate
from ..extraction import load_cast
from ..messages import printable
from ..types import Detection

_TICK = Fraction(1, 90_000)
_BLANK = np.full((540, 960, 3), 28, np.uint8)
_CAPTION_LINGERS = 0.4
_SKELETON_LASTS = 0.25


def write_annotated_video(
    path: Path, source: Path, detections: Sequence[Detection], person: str | None, subject: Subject
) -> None:
    """H.264 without sound, with the source's own frame times. A recording is drawn on a plain ground."""
    recording = load_cast(source, subject).recording_of(person or subject.person).from_start()
    frames = _frames(source, recording, subject)
    first = next(frames)
    # H.264 stores colour for pairs of rows and columns.
    height, width = (side - side % 2 for side in first.image.shape[:2])
    starts = [detection.start for detection in detections]
    bar = tqdm(chain([first], frames), desc="Drawing", unit=" frames", leave=False, disable=None)
    with bar, atomic_path(path) as scratch:
        try:
            with av.open(str(scratch), "w") as container:
                stream = container.add_stream("libx264", options={"preset": "veryfast", "crf": "20"})
                assert isinstance(stream, av.VideoStream)
                encoder = stream.codec_context
                encoder.width, encoder.height, encoder.pix_fmt = width, height, "yuv420p"
                stream.time_base = encoder.time_base = _TICK
                encoder.colorspace = Colorspace.ITU601
                last_tick = -1
                for stamp, image in bar:
                    time = stamp - first.time  # The recording and the signs count from the first frame.
                    begun = bisect_right(starts, time)
                    showing = begun and time <= detections[begun - 1].end + _CAPTION_LINGERS
                    caption = printable(detections[begun - 1].sign) if showing else None
                    tracked_at = recording.time[bisect_right(recording.time, time) - 1]
                    landmarks = recording.at(time) if time - tracked_at <= _SKELETON_LASTS else None
                    drawn = annotate(image[:height, :width], landmarks, caption)
                    frame = av.VideoFrame.from_ndarray(drawn, format="bgr24")
                    last_tick = max(round(time / _TICK), last_tick + 90)
                    frame.pts, frame.time_base = last_tick, _TICK
                    container.mux(stream.encode(frame))
                container.mux(stream.encode())
        except FFmpegError as error:
            raise SigntrellisError(
                f"{path}: can't be written ({error.strerror}). Free space or write elsewhere."
            ) from error


def _frames(source: Path, recording: Recording, subject: Subject) -> Iterator[Frame]:
    if not is_video(source):
        return (Frame(time, _BLANK) for time in recording.time.tolist())
    from ...features.io.video import read_frames

    return read_frames(source, subject)
