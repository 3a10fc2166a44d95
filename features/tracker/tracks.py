"""Following a hand from frame to frame, and telling the right hand from the left."""

import math
from dataclasses import replace

import numpy as np

from .glimpse import Drift, Glimpse
from .networks import Face, Hand, Networks
from .roi import Picture, Window

LEAST_PRESENCE = 0.5
# Optical flow stands in for the network for this many seconds, if the hand has drifted no more than this:
# for one frame of a smooth movement, for two of a held pose, and longest for a hand that hangs at rest.
_SMOOTH = (0.085, Drift(travel=0.15, bending=0.05, mismatch=12, worst_mismatch=30))
_HELD = (0.15, Drift(travel=0.08, bending=0.02, mismatch=7, worst_mismatch=14))
_RESTING = (1.0, Drift(travel=0.2, bending=0.25, mismatch=20, worst_mismatch=math.inf))
# A window that missed the hand's centre by this share of its side gives distorted landmarks.
_WORST_AIM = 0.2
# A hand that moved this share of its window in one frame is too blurred for the exact network to be worth it.
_BLURRING_STEP = 0.15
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
        self.hand, self.seen = hand, time
        # It comes from the palm detector's rough window.
        self._take(hand, picture, time, exact=False)

    @property
    def window(self) -> Window:
        return self.hand.window

    def follow(self, networks: Networks, picture: Picture, time: float, *, resting: bool) -> bool:
        """Move on to a new picture. False if the hand is lost."""
        allowances = (_RESTING,) if resting else (_SMOOTH, _HELD) if self._exact else ()
        if carried := self._carry(picture, time, allowances):
            self._move_to(carried, time)
            return True
        start = self._measured.window
        expected = self.window.centre - start.centre + 0.7 * self._velocity * min(time - self.seen, 0.15)
        aim = self.window.moved(start.centre + self._glimpse.shift(picture, expected) - self.window.centre)
        blurred = math.dist(aim.centre, self.window.centre) > _BLURRING_STEP * aim.side
        hand = networks.hand(picture, aim, rough=resting or blurred)
        missed = math.dist(hand.window.centre, aim.centre) > _WORST_AIM * aim.side
        if hand.presence > 0.1 and not resting and (missed or hand.presence < LEAST_PRESENCE):
            hand = max(networks.hand(picture, hand.window), hand, key=lambda one: one.presence)
        if hand.presence < LEAST_PRESENCE:
            return False
        self._take(hand, picture, time, exact=not (resting or blurred))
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

    def _take(self, hand: Hand, picture: Picture, time: float, *, exact: bool) -> None:
        self._move_to(hand, time)
        self.scale += 0.25 * (hand.scale - self.scale)
        self._measured, self._measured_time, self._exact = hand, time, exact
        self._glimpse = Glimpse(picture, hand)

    def _move_to(self, hand: Hand, time: float) -> None:
        self._velocity = (hand.window.centre - self.window.centre) / max(time - self.seen, 1 / 60)
        self.hand, self.seen = hand, time

    def _carry(
        self, picture: Picture, time: float, allowances: tuple[tuple[float, Drift], ...]
    ) -> Hand | None:
        """The hand as last measured, moved by optical flow, if that is as good as measuring it again."""
        limits = [limit for seconds, limit in allowances if time - self._measured_time <= seconds]
        if not limits:
            return None
        steps, drift = self._glimpse.flow(picture)
        if not any(map(drift.within, limits)):
            return None
        points = self._measured.points.copy()
        points[:, :2] += steps
        return replace(self._measured, points=points)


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
