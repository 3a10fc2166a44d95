"""Where a video file should end. FFmpeg ends a truncated file as quietly as a whole one."""

from pathlib import Path

from av import VideoStream
from av.container import InputContainer

from .files import open_input
from .pyav import states_duration

_LONGEST_OGG_PAGE = 65_307
# For each length of packet, the bytes from its mark to its end.
_TRANSPORT_PACKETS = {188: 188, 192: 188, 204: 204}
_ASF_FILE_PROPERTIES = bytes.fromhex("a1dcab8c47a9cf118ee400c00c205365")


def stated_end(container: InputContainer, video: VideoStream) -> tuple[float, bool]:
    """The header's duration in seconds, and whether it is the video's own rather than the longest stream's.

    0 if the header gives none: FFmpeg's estimates prove nothing.
    """
    name, tick = container.format.name, float(video.time_base or 0)
    if name == "avi":
        # An AVI frame takes at least 8 bytes. Recorders that can't rewrite the header put a huge count in it.
        return video.frames * tick if 8 * video.frames < (container.size or 0) else 0, True
    if "mp4" in name:
        return (video.duration or 0) * tick, True
    if name in ("matroska,webm", "flv", "asf") and states_duration(container):
        return (container.duration or 0) / 1e6, False
    return 0, False


def ends_early(path: Path, format_name: str) -> bool:
    """Whether the file's bytes show a truncation that FFmpeg does not report."""
    size = path.stat().st_size
    with open_input(path) as file:
        head = file.read(_LONGEST_OGG_PAGE)
        file.seek(max(size - _LONGEST_OGG_PAGE, 0))
        tail = file.read()
    match format_name:
        case "mp4":  # Asked only when the index is missing.
            return head[4:8] == b"ftyp"
        case "mpegts":  # The last packet is whole. Each has the mark "G".
            return not any(tail[-last::-n].startswith(b"GGG") for n, last in _TRANSPORT_PACKETS.items())
        case "ogg":  # The last page is marked as such, and lists the lengths of its parts.
            page = tail[tail.rfind(b"OggS") :]
            return len(page) < 27 or not page[5] & 4 or len(page) < 27 + page[26] + sum(page[27:][: page[26]])
        case "asf":  # The header gives the size of the file.
            return int.from_bytes(head.partition(_ASF_FILE_PROPERTIES)[2][24:32], "little") > size
    return False
