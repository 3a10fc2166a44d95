"""Tracking a photo, which gives a held pose."""

from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING

import numpy as np

from ...features.io.media import TRACKING_RATE, Frame
from ...features.recording import Recording
from .cast import Sighting, sightings_of

if TYPE_CHECKING:
    from ...features.tracker.tracker import Tracker

_LOOKS = 2  # The first finds a hand, and the second measures it from the right place.
_MARGIN = 0.25  # Of the picture, on each side.


def track_photo(tracker: "Tracker", image: np.ndarray) -> list[Sighting]:
    """Everyone in a BGR photo who shows a hand, each holding their pose. If nobody does, whoever is there."""
    # A blurred hand may be lost again by the second look. If no view does better, the first look counts.
    for looks, (view, restore) in ((looks, it) for looks in (_LOOKS, 1) for it in _views(image)):
        tracker.reset(thorough=True)
        frames = (tracker.push_all(Frame(look / TRACKING_RATE, view)) for look in range(looks))
        sightings = [it._replace(recording=restore(it.recording).held()) for it in sightings_of(frames, 0)]
        # Whoever shows no hand is an onlooker, or a fist that passed for a face.
        if signers := [it for it in sightings if it.recording.shows_hand]:
            return signers
    return sightings  # pyright: ignore[reportPossiblyUnboundVariable]


def _views(image: np.ndarray) -> Iterator[tuple[np.ndarray, Callable[[Recording], Recording]]]:
    """A photo has no next frame in which to find a missed hand, so it is shown in several ways.

    Each comes with the function that takes its landmarks back to the photo.
    """
    yield image, lambda seen: seen
    # The palm detector misses a hand that fills the picture, as in photos that were cropped to it.
    height, width, _ = image.shape
    padded = np.pad(image, [[round(_MARGIN * height)] * 2, [round(_MARGIN * width)] * 2, [0, 0]], "edge")
    scale = len(padded) / height
    yield padded, lambda seen: Recording(seen.time, scale * seen.hands, scale * seen.face)
    yield np.ascontiguousarray(image[:, ::-1]), Recording.mirrored
