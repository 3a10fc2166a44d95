"""Following a hand from frame to frame, and telling the right hand from the left."""

import math

import numpy as np

from .glimpse import Glimpse
from .networks import Face, Hand, Networks
from .picture import Picture

LEAST_PRESENCE = 0.5
# How much of a hand's picture may change before it is measured again: in use, and hanging at rest.
_STILL_SHARE = 0.008
_RESTING_SHARE = 0.17
_LONGEST_HOLD = 1.0
# A window that missed the hand's centre by this share of its side gives distorted landmarks.
_WORST_AIM = 0.2
# Evidence of side is in log odds. Its cap bounds how long a wrong start can last.
_MOST_EVIDENCE = 12.0
_SWITCH_MARGIN = 2.0
_CONTRADICTION = 1.5


class Track:
    def __init__(self, hand: Hand, picture: Picture, time: float) -> None:
        self.slot: int | None = None
        self.evidence = 0.0
        """For its being a right hand."""
        self.scale = hand.scale
        """A running mean of `Hand.scale`."""
        self._born = time
        self._velocity = np.zeros(2)
        self._take(hand, picture, time)

    def follow(self, networks: Networks, picture: Picture, time: float, *, resting: bool) -> bool:
        """Move on to a new picture. False if the hand is lost."""
        if self._is_still(picture, time, _RESTING_SHARE if resting else _STILL_SHARE):
            self._velocity = np.zeros(2)
            self.seen = time
            return True
        elapsed = time - self.seen
        aim = self.window.moved(self._glimpse.shift(picture, 0.7 * self._velocity * min(elapsed, 0.15)))
        hand = networks.hand(picture, aim)
        missed = math.dist(hand.window.centre, aim.centre) > _WORST_AIM * aim.side
        if hand.presence > 0.1 and not resting and (missed or hand.presence < LEAST_PRESENCE):
            hand = max(networks.hand(picture, hand.window), hand, key=lambda one: one.presence)
        if hand.presence < LEAST_PRESENCE:
            return False
        self._velocity = (hand.window.centre - self.window.centre) / elapsed
        self._take(hand, picture, time)
        return True

    def inherit(self, earlier: "Track") -> None:
        """Carry on as the hand that was lost near here a moment ago, unless this is plainly the other one."""
        if self.evidence * math.copysign(1, earlier.evidence) > -_CONTRADICTION:
            self.slot = earlier.slot
            self.evidence += earlier.evidence / 2

    def weigh_side(self, face: Face | None) -> None:
        """Add what this frame says: the hand's shape, and which side of the body its arm comes from."""
        rightness = min(max(self.hand.rightness, 0.03), 0.97)
        evidence = self.hand.presence * math.log(rightness / (1 - rightness))
        if face:
            wrist, knuckle = self.hand.points[[0, 9], 0]
            forearm = wrist + 1.5 * (wrist - knuckle)
            evidence += 2.5 * math.tanh((face.nose[0] - forearm) / face.width)
        self.evidence = min(max(self.evidence + evidence / 2, -_MOST_EVIDENCE), _MOST_EVIDENCE)

    def _take(self, hand: Hand, picture: Picture, time: float) -> None:
        self.hand, self.window = hand, hand.window
        self.scale += 0.25 * (hand.scale - self.scale)
        self.seen = self._measured = time
        self._glimpse = Glimpse(picture, self.window)

    def _is_still(self, picture: Picture, time: float, share: float) -> bool:
        # The first landmarks come from the palm detector's rough window, and deserve a second pass.
        if self._measured == self._born or time - self._measured > _LONGEST_HOLD:
            return False
        return self._glimpse.changed_share(picture) < share


def same_hand(one: Hand, other: Hand) -> bool:
    """Whether two windows have settled on one hand. Touching hands overlap too, but not joint by joint,
    and they look like a right and a left.
    """
    apart = np.linalg.norm(one.points[:, :2] - other.points[:, :2], axis=1).mean()
    alike = abs(one.rightness + other.rightness - 1) > 0.7
    return apart < (0.35 if alike else 0.1) * max(one.window.side, other.window.side)


def assign_slots(tracks: list[Track]) -> None:
    """Give each of one or two tracks its slot. A track changes slot only on clear evidence."""
    leanings = [
        track.evidence + (0 if track.slot is None else _SWITCH_MARGIN * (1 - 2 * track.slot))
        for track in tracks
    ]
    first_is_right = leanings[0] >= (leanings[1] if len(tracks) == 2 else 0)
    for track, slot in zip(tracks, (0, 1) if first_is_right else (1, 0), strict=False):
        track.slot = slot
