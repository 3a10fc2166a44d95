"""Live sources of frames: a camera, a network camera, or a video file played as a camera would be."""

import time
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import NamedTuple

from ..errors import SigntrellisError
from .address import StreamAddress
from .feed import CameraFeed, Tell
from .media import TRACKING_RATE, Frame, tick_of
from .network_camera import NetworkCamera
from .video import Video
from .webcam import PermissionRefusedError, Webcam, listings


class Camera(NamedTuple):
    number: int
    name: str
    width: int
    height: int


def _tell_nobody(line: str, good: bool) -> None:
    pass


@contextmanager
def open_source(
    source: int | str | Path | StreamAddress,
    *,
    realtime: bool = True,
    every_frame: bool = True,
    tell: Tell = _tell_nobody,
) -> Iterator[Iterable[Frame | None]]:
    """Open a camera by number or address, or a video by path. A slow reader gets only the newest frame.

    A camera that is lost is connected again. Meanwhile the feed gives None a few times a second, so that
    its reader can still stop; `tell` hears once that it was lost, and once that it is back.

    Without `realtime` a video waits for its reader. Without `every_frame` it leaves out the frames that
    the tracker would skip, which saves work.
    """
    if isinstance(source, int | StreamAddress):
        device = Webcam(source, tell) if isinstance(source, int) else NetworkCamera(source)
        with closing(CameraFeed(device, tell)) as feed:
            yield feed
    else:
        with Video(source) as video:
            yield _play(video, realtime, every_frame)


def list_cameras(tell: Tell = _tell_nobody) -> list[Camera]:
    """The cameras that give a picture now."""
    cameras, refusals, present = [], [], listings()
    # A Raspberry Pi lists its one module several times, and each would take seconds to fail.
    repeats = [listing for listing in present if listing.is_pi_module][1:]
    for listing in (it for it in present if it not in repeats):
        try:
            with closing(CameraFeed(Webcam(listing.number, tell), tell)) as feed:
                cameras.append(Camera(listing.number, listing.name, feed.shape[1], feed.shape[0]))
        except PermissionRefusedError:
            raise
        except SigntrellisError as refusal:
            refusals.append(refusal)
    if refusals and not cameras:
        raise refusals[0]
    return cameras


def _play(video: Video, realtime: bool, every_frame: bool) -> Iterator[Frame]:
    started = last_tick = None
    for moment in video.times(for_tracking=not every_frame):
        if tick_of(moment) == last_tick and not every_frame:
            continue
        if realtime:
            started = time.monotonic() - moment if started is None else started
            early = started + moment - time.monotonic()
            # Late is when the next frame that would be given is already due.
            if -early > max(1 / video.fps, 0 if every_frame else 1 / TRACKING_RATE):
                continue
            time.sleep(max(early, 0))
        last_tick = tick_of(moment)
        yield Frame(moment, video.image())
