"""Following a hand from frame to frame, and telling the right hand from the left."""

import math

import numpy as np

from ..opencv import cv2
from .change import changed_cells
from .networks import Face, Hand, Networks
from .picture import Picture, Window

LEAST_PRESENCE = 0.5
_PATCH_SIDE = 28
_STILL_CELLS = 4
_LONGEST_HOLD = 1.0
# A window that missed the hand's centre by this share of its side gives distorted landmarks.
_WORST_AIM = 0.2
# Evidence of side is in log odds. Its cap bounds how long a wrong start can last.
_MOST_EVIDENCE = 12.0
_SWITCH_MARGIN = 3.0


class Track:
    def __init__(self, hand: Hand, picture: Picture, time: float) -> None:
        self.slot: int | None = None
        self.evidence = 0.0
        """For its being a right hand."""
        self.born = time
        self._velocity = np.zeros(2)
        self._take(hand, picture, time)

    def follow(self, networks: Networks, picture: Picture, time: float) -> bool:
        """Move on to a new picture. False if the hand is lost."""
        if self._is_still(picture, time):
            self._velocity = np.zeros(2)
            self.seen = time
            return True
        elapsed = time - self.seen
        aim = self.window.moved(0.7 * self._velocity * min(elapsed, 0.15))
        hand = networks.hand(picture, aim)
        if hand.presence > 0.1 and math.dist(hand.window.centre, aim.centre) > _WORST_AIM * aim.side:
            hand = max(networks.hand(picture, hand.window), hand, key=lambda one: one.presence)
        if hand.presence < LEAST_PRESENCE:
            return False
        self._velocity = (hand.window.centre - self.window.centre) / elapsed
        self._take(hand, picture, time)
        return True

    def inherit(self, earlier: "Track") -> None:
        """Carry on as the hand that was lost near here a moment ago."""
        self.slot, self.born = earlier.slot, earlier.born
        self.evidence += earlier.evidence / 2

    def weigh_side(self, face: Face | None) -> None:
        """Add what this frame says: the hand's shape, and less surely which side of the body it is on."""
        rightness = min(max(self.hand.rightness, 0.03), 0.97)
        evidence = math.log(rightness / (1 - rightness))
        if face:
            evidence += 2 * math.tanh((face.nose[0] - self.hand.points[0, 0]) / face.width)
        self.evidence = min(max(self.evidence + evidence / 2, -_MOST_EVIDENCE), _MOST_EVIDENCE)

    def _take(self, hand: Hand, picture: Picture, time: float) -> None:
        self.hand, self.window = hand, hand.window
        self.seen = self._measured = time
        self._patch = _patch(picture, self.window)

    def _is_still(self, picture: Picture, time: float) -> bool:
        # The first landmarks come from the palm detector's rough window, and deserve a second pass.
        if self._measured == self.born or time - self._measured > _LONGEST_HOLD:
            return False
        return np.count_nonzero(changed_cells(self._patch, _patch(picture, self.window))) < _STILL_CELLS


def _patch(picture: Picture, window: Window) -> np.ndarray:
    fine = picture.cut(window._replace(side=0.8 * window.side), 2 * _PATCH_SIDE)
    return cv2.resize(fine, (_PATCH_SIDE, _PATCH_SIDE), interpolation=cv2.INTER_AREA)


def same_hand(one: Hand, other: Hand) -> bool:
    """Whether two windows have settled on one hand. Touching hands overlap too, but not joint by joint."""
    apart = np.linalg.norm(one.points[:, :2] - other.points[:, :2], axis=1).mean()
    return apart < 0.1 * max(one.window.side, other.window.side)


def assign_slots(tracks: list[Track]) -> None:
    """Give each of one or two tracks its slot. A track changes slot only on clear evidence."""
    leanings = [
        track.evidence + (0 if track.slot is None else _SWITCH_MARGIN * (1 - 2 * track.slot))
        for track in tracks
    ]
    first_is_right = leanings[0] >= (leanings[1] if len(tracks) == 2 else 0)
    for track, slot in zip(tracks, (0, 1) if first_is_right else (1, 0), strict=False):
        track.slot = slot
