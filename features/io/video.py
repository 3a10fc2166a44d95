"""Reading a video file by its timestamps, and refusing one that is damaged or truncated."""

import logging
import math
from collections import deque
from collections.abc import Generator, Iterator
from contextlib import contextmanager, suppress
from itertools import chain, dropwhile, pairwise
from pathlib import Path
from typing import Self

import av
import av.logging
import numpy as np
from av.error import FFmpegError
from av.video.reformatter import VideoReformatter

from ..errors import SigntrellisError, located
from ..tracker.subject import ANYONE, Subject
from .files import kind_of, open_input
from .media import Frame, tick_of
from .opencv import cv2
from .pyav import last_indexed, thinned, to_bgr
from .truncation import ends_early, stated_end

MAX_SIDE = 8192
_SPARING_CODECS = ("h264", "hevc")
_FINE_PIXELS = 1920 * 1088  # In a larger picture, the edges of blocks vanish as the tracker scales it down.
_HALVED_PIXELS = 3840 * 2160  # A picture this large is tracked at half its size.
_USUAL_FPS = 30.0
# For these formats FFmpeg skips what it can't parse, and says so only in its log.
_LOGGING_FORMATS = {"matroska,webm", "ogg", "flv", "asf", "gif"}
_CLOCKWISE = {90: cv2.ROTATE_90_CLOCKWISE, 180: cv2.ROTATE_180, 270: cv2.ROTATE_90_COUNTERCLOCKWISE}

logging.getLogger("libav").addHandler(logging.NullHandler())


def read_frames(path: str | Path, subject: Subject = ANYONE) -> Iterator[Frame]:
    """Every frame of a video, upright and cropped, with strictly rising times."""
    with Video(path, subject=subject) as video:
        for time in video.times():
            yield Frame(time, video.image())


class Video:
    """An open video, to be read once. `times` steps through it, and `image` converts only what is wanted."""

    def __init__(self, path: str | Path, *, threads: int = 1, subject: Subject = ANYONE) -> None:
        self.path, self._subject = Path(path), subject
        self._threads, self._reformatter, self._thinner = threads, VideoReformatter(), VideoReformatter()
        with open_input(path) as file:
            if not file.read(1):
                raise SigntrellisError(f"{path}: is empty. Copy or record it again.")
        self._open()
        width, height = self._stream.codec_context.width, self._stream.codec_context.height
        if max(width, height) > MAX_SIDE:
            self.close()
            raise SigntrellisError(
                f"{path}: is {width}x{height}, past the limit of {MAX_SIDE} pixels a side. Scale it down."
            )
        # DVD and camcorder footage has pixels that are not square.
        stretch = float(self._stream.sample_aspect_ratio or 1)
        self._size = round(width * stretch) if 0.02 < abs(math.log(stretch)) < 1.2 else width, height
        rates = (self._stream.average_rate, self._stream.guessed_rate)
        self.fps = next((float(rate) for rate in rates if rate and 1 <= rate <= 480), _USUAL_FPS)
        self.stated_duration = self._seconds(self._stream.duration) or (self._container.duration or 0) / 1e6
        """Seconds, by the header: fit only for planning work, since it may be wrong. 0 if there is none."""
        self._origin, self._time = self._seconds(self._stream.start_time), 0.0

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        # Decoding threads must be idle first: one that is logging would wait for the interpreter's lock.
        self._stream.codec_context.flush_buffers()
        self._container.close()

    def times(self, start: float = 0.0, *, for_tracking: bool = False) -> Iterator[float]:
        """Step to each frame from `start` seconds on, and yield its time. Raises on reaching damage.

        With `for_tracking`, work that the tracker has no use for is left out, and so are some frames.
        """
        period, time = 1 / self.fps, None
        packets = self._packets_from(start)
        # Other formats show damage by a gap between frames, or have no timestamps to go by.
        sparing = (
            for_tracking and "mp4" in self._format and self._stream.codec_context.name in _SPARING_CODECS
        )
        for time in _rising(self._decode(self._spared(packets) if sparing else packets), period):
            frames_missing = self._skipped_data and 0 < self._time < time - 1.5 * period
            if self._frame.is_corrupt or frames_missing:
                raise self._damaged(packets)
            self._time = time
            if time >= start:
                yield time
        if self._is_truncated():
            raise self._truncated()
        if time is None:
            raise self._unreadable()

    def image(self, *, for_tracking: bool = False) -> np.ndarray:
        """(height, width, 3) BGR bytes of the frame that `times` last stepped to."""
        frame, (width, height) = self._frame, self._size
        if for_tracking and width * height >= _HALVED_PIXELS and not self._subject.crop:
            width, height = width // 2, height // 2
            frame = thinned(self._thinner, frame, width, height)
        image = to_bgr(self._reformatter, frame, width, height)
        turn = _CLOCKWISE.get(-self._frame.rotation % 360)
        with located(self.path):
            return np.ascontiguousarray(self._subject.cut(image if turn is None else cv2.rotate(image, turn)))

    def tracked_frames(self, start: float = 0.0, end: float = math.inf) -> Generator[Frame]:
        """Only the frames that the tracker would not skip, from `start` until before `end`. 4K is halved."""
        last_tick = None
        for time in self.times(start, for_tracking=True):
            if time >= end:
                return
            if tick_of(time) != last_tick:
                last_tick = tick_of(time)
                yield Frame(time, self.image(for_tracking=True))

    def can_seek(self) -> bool:
        """Whether the stated duration and the timestamps are sound enough to start reading anywhere."""
        # MPEG files that were joined end to end start their clock again, unknown to the header.
        if self._format in ("mpegts", "mpeg"):
            stamps = (self._stamp(packet) for packet in self._demux() if packet.pts is not None)
            if any(later < earlier - 1 for earlier, later in pairwise(stamps)):
                return False
        key = self._seek(0.8 * self.stated_duration)[0]
        return key is not None and self._stamp(key) > 0.4 * self.stated_duration

    def _open(self) -> None:
        av.logging.set_level(max(av.logging.get_level() or 0, av.logging.ERROR))
        av.logging.set_skip_repeated(False)
        with av.logging.Capture() as log:
            try:
                # Neither the name nor a playlist inside the file may lead FFmpeg to a network.
                self._container = av.open(
                    f"file:{self.path.absolute()}", container_options={"protocol_whitelist": "file"}
                )
            except FFmpegError as error:
                if any("moov atom not found" in line for *_, line in log) and ends_early(self.path, "mp4"):
                    raise self._truncated("before its index") from error
                raise self._unreadable() from error
        stream = self._container.streams.best("video")
        if not isinstance(stream, av.VideoStream) or not (
            stream.codec_context and stream.codec_context.width
        ):
            self._container.close()
            raise self._unreadable()
        stream.codec_context.thread_count, stream.codec_context.thread_type = self._threads, "AUTO"
        self._stream, self._format = stream, self._container.format.name
        self._skipped_data = False
        """Whether FFmpeg met data that it could not parse. That is damage only if pictures are missing."""
        self._ends: dict[int, float] = {}
        """For each stream, the time in seconds up to which it has been read."""
        self._note_errors(log)

    def _note_errors(self, log: list[tuple[int, str, str]]) -> None:
        names = {name for level, name, _ in log if level <= av.logging.ERROR}
        self._skipped_data |= self._format in names & _LOGGING_FORMATS

    @contextmanager
    def _watching(self, packets: Iterator[av.Packet]) -> Iterator[None]:
        """Turn what FFmpeg raises or logs into evidence of damage."""
        with av.logging.Capture() as log:
            try:
                yield
            except FFmpegError as error:
                raise self._damaged(packets) from error
        self._note_errors(log)

    def _demux(self) -> Iterator[av.Packet]:
        """The video's packets. The other streams are read too, since the header's duration covers them."""
        packets = self._container.demux()
        while True:
            with self._watching(iter(())):
                packet = next(packets, None)
            if packet is None:
                return
            if (stamp := packet.dts if packet.pts is None else packet.pts) is not None:
                end, index = float((stamp + (packet.duration or 0)) * packet.time_base), packet.stream_index
                self._ends[index] = max(end, self._ends.get(index, end))
            self._skipped_data |= packet.is_corrupt
            # An empty packet repeats the last picture.
            if packet.size and packet.stream_index == self._stream.index:
                yield packet

    def _spared(self, packets: Iterator[av.Packet]) -> Iterator[av.Packet]:
        """The same packets, with the decoder told to drop a frame that is neither tracked nor referred to."""
        decoder = self._stream.codec_context
        if decoder.width * decoder.height > _FINE_PIXELS and not self._subject.crop:
            decoder.options = {"skip_loop_filter": "all"}
        recent: deque[float] = deque(maxlen=16)
        for packet in packets:
            time = self._stamp(packet)
            untracked = any(0 <= other < time and tick_of(other) == tick_of(time) for other in recent)
            decoder.skip_frame = "NONREF" if untracked and not self._skipped_data else "DEFAULT"
            recent.append(time)
            yield packet

    def _decode(self, packets: Iterator[av.Packet]) -> Iterator[float]:
        """Step to each frame, and yield its timestamp as the file gives it."""
        for packet in chain(packets, [None]):
            with self._watching(packets):
                frames = self._stream.codec_context.decode(packet)
            for self._frame in frames:
                # AVI stores only the order of decoding.
                stamp = self._frame.dts if self._format == "avi" else self._frame.pts
                yield 0.0 if stamp is None else self._seconds(stamp) - self._origin

    def _packets_from(self, start: float) -> Iterator[av.Packet]:
        margin = 0.0
        while margin < start:
            # Formats without an index may land after the keyframe that is needed.
            key, packets = self._seek(start - margin)
            if key is not None and self._stamp(key) <= start:
                return chain([key], packets)
            margin = 4 * margin + 1
        if start:
            self.close()
            self._open()
        key, packets = self._next_keyframe()
        return packets if key is None else chain([key], packets)

    def _seek(self, time: float) -> tuple[av.Packet | None, Iterator[av.Packet]]:
        with suppress(FFmpegError, SigntrellisError):
            self._container.seek(int((time + self._origin) / self._seconds(1)), stream=self._stream)
            return self._next_keyframe()
        return None, iter(())

    def _next_keyframe(self) -> tuple[av.Packet | None, Iterator[av.Packet]]:
        """It and the packets after it, less those that need earlier pictures, as in a clip cut anywhere."""
        packets = self._demux()
        key = next((packet for packet in packets if packet.is_keyframe), None)
        if key is None or key.pts is None:
            return key, packets
        first = key.pts
        return key, dropwhile(lambda packet: packet.pts is not None and packet.pts < first, packets)

    def _stamp(self, packet: av.Packet) -> float:
        return self._seconds(packet.dts if packet.pts is None else packet.pts) - self._origin

    def _seconds(self, ticks: int | None) -> float:
        return float((ticks or 0) * (self._stream.time_base or 0))

    def _is_truncated(self) -> bool:
        """Asked at the end of the file."""
        if ends_early(self.path, self._format):
            return True
        stated, video_only = stated_end(self._container, self._stream)
        if not stated:
            # Transport streams that were joined end to end also have a packet marked as corrupt.
            return self._skipped_data and self._format != "mpegts"
        reached = self._ends.get(self._stream.index, 0) if video_only else max([0, *self._ends.values()])
        # AVI counts frames in place of timing them, so lost ones show only against its index.
        if self._format == "avi" and self._seconds(last_indexed(self._stream)) > reached:
            return True
        # Not every format gives the length of its last packet.
        return stated - reached > (0.5 / self.fps if self._skipped_data else max(2 / self.fps, 0.5))

    def _damaged(self, rest: Iterator[av.Packet]) -> SigntrellisError:
        if next(rest, None) is None:
            return self._truncated()
        return SigntrellisError(
            f"{self.path}: is damaged at {_clock(self._time)}, where pictures can't be decoded. "
            "Copy it again, or save what is left of it as a new H.264 MP4."
        )

    def _truncated(self, place: str = "") -> SigntrellisError:
        return SigntrellisError(
            f"{self.path}: is truncated: it stops {place or f'early, at {_clock(self._time)}'}. "
            "Copy or record it again."
        )

    def _unreadable(self) -> SigntrellisError:
        if (kind := kind_of(self.path)) not in (None, "a video"):
            return SigntrellisError(f"{self.path}: is {kind}, not a video. Name a video or a recording.")
        return SigntrellisError(
            f"{self.path}: has no picture that can be read (it is sound only, damaged or not a video). "
            "Check that it plays, and save it as an H.264 MP4."
        )


def _clock(seconds: float) -> str:
    minutes, tenths = divmod(round(10 * seconds), 600)
    return f"{minutes}:{tenths / 10:04.1f}"


def _rising(stamps: Iterator[float], period: float) -> Iterator[float]:
    """Fix timestamps that repeat, stay at zero or start again, without drifting from the sound ones."""
    time, previous, offset = -period, -math.inf, 0.0
    for stamp in stamps:
        if stamp > previous:
            time = max(stamp + offset, time + 1e-3, 0.0)
            previous = stamp
        else:
            time += period
            if 0 < stamp < previous - 1:
                previous, offset = stamp, time - stamp
        yield time
