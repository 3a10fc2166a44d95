"""Noticing a video that was cut short.

OpenCV ends such a file as it ends a whole one, and frame counts lie, but a container's parts state
their own lengths: in a whole file the last part ends no later than the file does.
"""

import os
from collections.abc import Callable
from typing import BinaryIO

_MP4_BOXES = {
    b"ftyp",
    b"moov",
    b"mdat",
    b"moof",
    b"free",
    b"skip",
    b"wide",
    b"uuid",
    b"sidx",
    b"styp",
    b"mfra",
}
_ZEROS = 4096
_MATROSKA_BODY = b"\x18\x53\x80\x67"
_UNKNOWN_RIFF_LENGTHS = {0, 0xFFFFFFFF}


def is_cut_short(file: BinaryIO) -> bool:
    """Whether an MP4, MOV, MKV, WebM, AVI, GIF or MPEG-TS file stops in the middle. False for others."""
    file.seek(0)
    head = file.read(8)
    size = file.seek(0, os.SEEK_END)
    if head.startswith(b"GIF8"):
        return _gif_lacks_its_end(file, size)
    if head[4:] in _MP4_BOXES:
        return _overruns(file, size, _mp4_step)
    if head.startswith(b"\x1a\x45\xdf\xa3"):
        return _overruns(file, size, _matroska_step)
    if packet := _transport_packet_length(file):
        return size % packet != 0
    return head.startswith(b"RIFF") and _overruns(file, size, _riff_step)


def ends_in_zeros(file: BinaryIO) -> bool:
    """As a download does that reserved its space and then stopped."""
    file.seek(max(file.seek(0, os.SEEK_END) - _ZEROS, 0))
    return file.read() == bytes(_ZEROS)


def _transport_packet_length(file: BinaryIO) -> int:
    """0 unless this is an MPEG transport stream. Camcorders put four more bytes before each packet."""
    file.seek(0)
    start = file.read(4 * 192)
    return next((length for length in (188, 192) if start[length - 188 :: length][:4] == b"GGGG"), 0)


def _gif_lacks_its_end(file: BinaryIO, size: int) -> bool:
    def colour_table(flags: int) -> int:
        return 3 << (flags & 7) + 1 if flags & 0x80 else 0

    file.seek(10)
    position = 13 + colour_table(int.from_bytes(file.read(1)))
    while position < size:
        file.seek(position)
        block = file.read(10).ljust(10, b"\0")
        if block[:1] not in b",!":
            return False
        file.seek(position + (2 if block.startswith(b"!") else 11 + colour_table(block[9])))
        while length := int.from_bytes(file.read(1)):
            file.seek(length, os.SEEK_CUR)
        position = file.tell()
    return True


def _overruns(file: BinaryIO, size: int, step: Callable[[bytes], int]) -> bool:
    """Walk the parts. `step` gives the distance from a header to the next: negated for a file's last part,
    and 0 if it can't tell.
    """
    position = 0
    while position < size:
        file.seek(position)
        distance = step(file.read(16).ljust(16, b"\0"))
        if distance <= 0:
            return position - distance > size
        position += distance
    return position > size


def _mp4_step(header: bytes) -> int:
    # Phones append data of their own after the last box.
    if header[4:8] not in _MP4_BOXES:
        return 0
    length = int.from_bytes(header[:4])
    return int.from_bytes(header[8:]) if length == 1 else length


def _riff_step(header: bytes) -> int:
    length = int.from_bytes(header[4:8], "little")
    return 8 + length if header.startswith(b"RIFF") and length not in _UNKNOWN_RIFF_LENGTHS else 0


def _matroska_step(header: bytes) -> int:
    name_bytes = 9 - header[0].bit_length()
    length_bytes = 9 - header[name_bytes].bit_length()
    if name_bytes > 4 or length_bytes > 8:
        return 0
    unknown = (1 << 7 * length_bytes) - 1
    length = int.from_bytes(header[name_bytes : name_bytes + length_bytes]) & unknown
    if header.startswith(_MATROSKA_BODY) and length != unknown:
        return -(name_bytes + length_bytes + length)
    # Browsers record parts of unknown length: step inside those.
    return name_bytes + length_bytes + (0 if length == unknown else length)
