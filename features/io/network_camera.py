"""A camera on the network, such as a phone's, read by FFmpeg."""

import time
from collections.abc import Generator, Iterator
from contextlib import suppress

import av
import numpy as np
from av.container import InputContainer
from av.error import ExitError, FFmpegError, HTTPForbiddenError, HTTPUnauthorizedError, InvalidDataError
from av.video.reformatter import VideoReformatter

from .address import SCHEMES, StreamAddress
from .feed import FeedConfig
from .pyav import to_bgr

# To connect, and to read. A read that times out may give a last, stale picture, so the feed gives up first.
_TIMEOUT_SECONDS = (5.0, 2 * FeedConfig.silence)
_OPTIONS = {
    # A playlist that the server sends may not lead FFmpeg to this computer's files.
    "protocol_whitelist": ",".join([*SCHEMES, "tls", "rtp", "udp", "crypto", "httpproxy"]),
    # Bytes and microseconds. By default FFmpeg studies a megabyte of a stream, and then five seconds of it.
    "formatprobesize": "16384",
    "analyzeduration": "300000",
}
# Over UDP, Wi-Fi loses packets and smears the picture. The camera's sound is not asked for.
_RTSP_OPTIONS = {"rtsp_flags": "prefer_tcp", "allowed_media_types": "video"}
_NO_VIDEO = (
    "it sends no live video. Give the address of the stream itself, not of a page, a picture or a file"
)


class NetworkCamera:
    """A `feed.Device`."""

    # The first picture must be a keyframe, and some cameras send one only every ten seconds.
    patience = 15.0

    def __init__(self, address: StreamAddress) -> None:
        self.name = f"the camera at {address}"
        self._address, self._problem = address, _NO_VIDEO

    def find(self) -> bool:
        return True

    def pictures(self) -> Generator[np.ndarray | None]:
        options = _OPTIONS | (_RTSP_OPTIONS if self._address.url.startswith("rtsp") else {})
        try:
            with av.open(self._address.url, container_options=options, timeout=_TIMEOUT_SECONDS) as container:
                is_file = (container.size or 0) > 0 and container.format.name not in ("hls", "mpjpeg")
                if container.streams.video and not is_file:
                    yield from _decode(container)
        except FFmpegError as error:
            self._problem = _explain(error)

    def why_no_picture(self) -> str:
        return f"{self._address}: {self._problem}."


def _decode(container: InputContainer) -> Iterator[np.ndarray | None]:
    reformatter, origin = VideoReformatter(), None
    for packet in container.demux(container.streams.video[0]):
        yield None
        with suppress(InvalidDataError):  # A damaged picture, or one before the first keyframe.
            for frame in packet.decode():
                assert isinstance(frame, av.VideoFrame)
                # HLS comes in segments of several seconds.
                if container.format.name == "hls" and frame.time is not None:
                    now = time.monotonic()
                    origin = origin if origin and abs(origin + frame.time - now) < 1 else now - frame.time
                    time.sleep(max(origin + frame.time - now, 0))
                yield np.ascontiguousarray(to_bgr(reformatter, frame, frame.width, frame.height))


def _explain(error: FFmpegError) -> str:
    """Never the error's own text, which holds the whole address."""
    if isinstance(error, HTTPUnauthorizedError | HTTPForbiddenError):
        return (
            "the camera refuses the user name or password. Give them before the host, as USER:PASSWORD@HOST"
        )
    if isinstance(error, InvalidDataError):
        return _NO_VIDEO
    cause = "no answer" if isinstance(error, ExitError) else error.strerror
    return f"can't be reached ({cause}). Check the address, and that the camera is on and on this network"
