"""Pictures and videos of a drawn, shaded hand that the real tracker finds, so tests need no footage."""

from functools import cache

import av
import numpy as np

from signtrellis.features.io.opencv import cv2

BACKGROUND = (120, 95, 70)
OPEN = (True, True, True, True, True)
_SKIN = np.array([135, 165, 220])
_SPRITE = 400
# A right hand with its palm to the camera: each digit's base, direction in degrees, length and thickness.
_DIGITS = (
    ((236, 282), 48, 108, 36),
    ((243, 192), 11, 122, 28),
    ((211, 182), 1, 135, 29),
    ((180, 188), -9, 124, 27),
    ((154, 206), -22, 96, 24),
)
_PALM = np.array(
    [(142, 205), (178, 176), (212, 170), (256, 186), (258, 270), (236, 328), (166, 328), (144, 275)]
)
_CREASES = (
    ((250, 226), (222, 238), (206, 270), (204, 316)),
    ((250, 222), (206, 236), (164, 266)),
    ((226, 200), (196, 220), (148, 230)),
)


def draw_hand(image, x, y, size=0.6, *, left=False, angle=0.0, fingers=OPEN):
    """Paint a hand centred at x, y (fractions of the width and height), `size` image heights tall.

    `angle` is in degrees, anticlockwise. `fingers` says which digits are out, thumb first.
    """
    height, width = image.shape[:2]
    sprite = _sprite(tuple(fingers))
    move = cv2.getRotationMatrix2D((_SPRITE / 2, _SPRITE / 2), angle, size * height / _SPRITE)
    move[:, 2] += (x * width - _SPRITE / 2, y * height - _SPRITE / 2)
    layer = cv2.warpAffine(sprite[:, ::-1] if left else sprite, move, (width, height))
    cover = cv2.cvtColor(layer[..., 3], cv2.COLOR_GRAY2BGR)
    image[:] = cv2.add(
        cv2.multiply(image, 255 - cover, scale=1 / 255), cv2.cvtColor(layer, cv2.COLOR_BGRA2BGR)
    )
    return image


def draw_head(image, x, y, size):
    """Paint a photographed head, placed and sized as in `draw_hand`."""
    side = round(size * len(image))
    head = cv2.resize(_head(), (side * 10 // 11, side), interpolation=cv2.INTER_AREA)
    top, left = round(y * len(image)) - side // 2, round(x * image.shape[1]) - head.shape[1] // 2
    image[top : top + side, left : left + head.shape[1]] = head
    return image


def blank(size=(320, 240)):
    return np.full((size[1], size[0], 3), BACKGROUND, np.uint8)


def hand_picture(x=0.5, y=0.5, size=0.6, *, frame=(320, 240), **pose):
    return draw_hand(blank(frame), x, y, size, **pose)


# Three one-handed signs, as the hand's place and pose at each phase from 0 to 1.
SIGNS = {
    "wave": lambda phase: {"x": 0.45, "y": 0.5, "angle": 25 * np.sin(4 * np.pi * phase)},
    "rise": lambda phase: {"x": 0.45, "y": 0.68 - 0.36 * phase},
    "circle": lambda phase: {
        "x": 0.45 + 0.12 * np.cos(2 * np.pi * phase),
        "y": 0.5 + 0.16 * np.sin(2 * np.pi * phase),
        "fingers": (True, True, True, False, False),
    },
}


def sign_picture(sign, time, *, seconds=1.2, rest=0.2, frame=(320, 240), shift=0.0):
    """The picture `time` seconds into a clip: empty for `rest`, then the sign for `seconds`, then empty."""
    phase = (time - rest) / seconds
    if not 0 <= phase <= 1:
        return blank(frame)
    pose = SIGNS[sign](phase)
    return hand_picture(**pose | {"x": pose["x"] + shift}, frame=frame)


def sign_pictures(sign, *, fps=30, seconds=1.2, rest=0.2, **options):
    times = np.arange(round((seconds + 2 * rest) * fps)) / fps
    return [sign_picture(sign, time, seconds=seconds, rest=rest, **options) for time in times]


_FAST = {
    "libx264": {"preset": "ultrafast"},
    "libx265": {"preset": "ultrafast", "x265-params": "log-level=none"},
    "libvpx": {"deadline": "realtime"},
    "libvpx-vp9": {"deadline": "realtime"},
}


def write_video(
    path,
    pictures,
    *,
    fps=30,
    codec="libx264",
    pixels="yuv420p",
    stamps=None,
    muxer=None,
    edit=None,
    **encoder,
):
    """Encode BGR pictures. `stamps` are in frames; `muxer` holds its options; `edit` changes the stream."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with av.open(str(path), "w", options=muxer or {}) as container:
        stream = container.add_stream(codec, rate=fps, options=_FAST.get(codec, {}) | encoder)
        stream.codec_context.pix_fmt = pixels
        for index, picture in enumerate(pictures):
            if not index:
                stream.codec_context.height, stream.codec_context.width = picture.shape[:2]
                if edit:
                    edit(stream)
            frame = av.VideoFrame.from_ndarray(np.ascontiguousarray(picture), "bgr24")
            frame.pts = stamps[index] if stamps else index
            container.mux(stream.encode(frame))
        container.mux(stream.encode())
    return path


@cache
def _head():
    from skimage import data

    return data.astronaut()[10:230, 125:325, ::-1]


@cache
def _sprite(fingers):
    """BGRA, with the colour already multiplied by the coverage."""
    palm = np.zeros((_SPRITE, _SPRITE), np.uint8)
    cv2.fillPoly(palm, [_PALM], 255)
    cv2.line(palm, (201, 320), (201, 362), 255, 70)
    whole, folded = palm, []
    for out, (base, degrees, length, thickness) in zip(fingers, _DIGITS, strict=True):
        reach = length if out else -0.4 * length
        tip = np.array(base) + reach * np.array([np.sin(np.radians(degrees)), -np.cos(np.radians(degrees))])
        digit = cv2.line(np.zeros_like(palm), base, tip.astype(int).tolist(), 255, thickness)
        whole = whole | digit
        if not out:
            folded.append(digit)
    # Creases and a hollow: without them the palm could as well be the back of the other hand.
    marks = cv2.circle(np.zeros_like(palm), (196, 246), 26, 60, -1)
    cv2.polylines(marks, [np.array(crease) for crease in _CREASES], False, 255, 2)
    light = _shading(whole) * (1 - cv2.GaussianBlur(marks, (0, 0), 2) / 400)
    for digit in folded:
        light[digit > 0] = _shading(digit)[digit > 0]
    colour = light[..., None] * _SKIN * (whole[..., None] > 0)
    return cv2.GaussianBlur(np.dstack([colour, whole]).astype(np.uint8), (5, 5), 0)


def _shading(mask):
    return 0.55 + 0.45 * np.sqrt(np.minimum(cv2.distanceTransform(mask, cv2.DIST_L2, 5) / 16, 1))
