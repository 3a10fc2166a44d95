"""Following a hand from frame to frame, and telling the right hand from the left."""

import math
from dataclasses import replace

import numpy as np

from .flow import FlowResidual, FlowTemplate
from .networks import Face, Hand, Networks
from .roi import ImagePyramid, Roi

LEAST_PRESENCE = 0.5
# Optical flow stands in for the network for this many seconds, if the hand has drifted no more than this:
# for one frame of a smooth movement, for two of a held pose, and longest for a hand that hangs at rest.
_SMOOTH = (0.085, FlowResidual(travel=0.15, bending=0.05, mismatch=12, worst_mismatch=30))
_HELD = (0.15, FlowResidual(travel=0.08, bending=0.02, mismatch=7, worst_mismatch=14))
_RESTING = (1.0, FlowResidual(travel=0.2, bending=0.25, mismatch=20, worst_mismatch=math.inf))
# A ROI that missed the hand's centre by this share of its side gives distorted landmarks.
_WORST_AIM = 0.2
# A hand that moved this share of its ROI in one frame is too blurred for the exact network to be worth it.
_BLURRING_STEP = 0.15
# Evidence of side is in log odds. Its cap bounds how long a wrong start can last.
_MOST_EVIDENCE = 12.0
_SWITCH_MARGIN = 2.0
_CONTRADICTION = 1.5


class HandTrack:
    def __init__(self, hand: Hand, pyramid: ImagePyramid, time: float) -> None:
        self.slot: int | None = None
        self.evidence = 0.0
        """For its being a right hand."""
        self.scale = hand.scale
        """A running mean of `Hand.scale`."""
        self.hand, self.seen = hand, time
        # It comes from the palm detector's rough ROI.
        self._take(hand, pyramid, time, exact=False)

    @property
    def roi(self) -> Roi:
        return self.hand.roi

    def follow(self, networks: Networks, pyramid: ImagePyramid, time: float, *, resting: bool) -> bool:
        """Move on to a new picture. False if the hand is lost."""
        allowances = (_RESTING,) if resting else (_SMOOTH, _HELD) if self._exact else ()
        if carried := self._carry(pyramid, time, allowances):
            self._move_to(carried, time)
            return True
        start = self._measured.roi
        expected = self.roi.centre - start.centre + 0.7 * self._velocity * min(time - self.seen, 0.15)
        aim = self.roi.moved(start.centre + self._template.shift(pyramid, expected) - self.roi.centre)
        blurred = math.dist(aim.centre, self.roi.centre) > _BLURRING_STEP * aim.side
        hand = networks.hand(pyramid, aim, lite=resting or blurred)
        missed = math.dist(hand.roi.centre, aim.centre) > _WORST_AIM * aim.side
        if hand.presence > 0.1 and not resting and (missed or hand.presence < LEAST_PRESENCE):
            hand = max(networks.hand(pyramid, hand.roi), hand, key=lambda one: one.presence)
        if hand.presence < LEAST_PRESENCE:
            return False
        self._take(hand, pyramid, time, exact=not (resting or blurred))
        return True

    def inherit(self, earlier: "HandTrack") -> None:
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

    def _take(self, hand: Hand, pyramid: ImagePyramid, time: float, *, exact: bool) -> None:
        self._move_to(hand, time)
        self.scale += 0.25 * (hand.scale - self.scale)
        self._measured, self._measured_time, self._exact = hand, time, exact
        self._template = FlowTemplate(pyramid, hand)

    def _move_to(self, hand: Hand, time: float) -> None:
        self._velocity = (hand.roi.centre - self.roi.centre) / max(time - self.seen, 1 / 60)
        self.hand, self.seen = hand, time

    def _carry(
        self, pyramid: ImagePyramid, time: float, allowances: tuple[tuple[float, FlowResidual], ...]
    ) -> Hand | None:
        """The hand as last measured, moved by optical flow, if that is as good as measuring it again."""
        limits = [limit for seconds, limit in allowances if time - self._measured_time <= seconds]
        if not limits:
            return None
        steps, residual = self._template.flow(pyramid)
        if not any(map(residual.within, limits)):
            return None
        points = self._measured.points.copy()
        points[:, :2] += steps
        return replace(self._measured, points=points)


def same_hand(one: Hand, other: Hand) -> bool:
    """Whether two ROIs have settled on one hand. Touching hands overlap too, but not joint by joint,
    and they look like a right and a left.
    """
    apart = np.linalg.norm(one.points[:, :2] - other.points[:, :2], axis=1).mean()
    alike = abs(one.rightness + other.rightness - 1) > 0.7
    return apart < (0.35 if alike else 0.1) * max(one.roi.side, other.roi.side)


def assign_slots(tracks: list[HandTrack]) -> None:
    """Give each of one or two tracks its slot. A track changes slot only on clear evidence."""
    leanings = [
        track.evidence + (0 if track.slot is None else _SWITCH_MARGIN * (1 - 2 * track.slot))
        for track in tracks
    ]
    first_is_right = leanings[0] >= (leanings[1] if len(tracks) == 2 else 0)
    for track, slot in zip(tracks, (0, 1) if first_is_right else (1, 0), strict=False):
        track.slot = slot
