"""Following a hand from frame to frame, and telling the right hand from the left."""

import math
from dataclasses import replace

import numpy as np

from .config import FlowLimit, TrackerConfig
from .flow import FlowTemplate
from .networks import Face, Hand, Networks
from .roi import ImagePyramid, Roi


class HandTrack:
    """One hand through time. Its `slot` is 0 for a right hand and 1 for a left."""

    def __init__(self, hand: Hand, pyramid: ImagePyramid, time: float, config: TrackerConfig) -> None:
        self._config = config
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
        config = self._config
        moving = (config.smooth_flow, config.held_flow) if self._exact else ()
        if carried := self._carry(pyramid, time, (config.resting_flow,) if resting else moving):
            self._move_to(carried, time)
            return True
        start = self._measured.roi
        expected = self.roi.centre - start.centre + 0.7 * self._velocity * min(time - self.seen, 0.15)
        aim = self.roi.moved(start.centre + self._template.shift(pyramid, expected) - self.roi.centre)
        blurred = math.dist(aim.centre, self.roi.centre) > config.blurring_step * aim.side
        hand = networks.hand(pyramid, aim, lite=resting or blurred)
        missed = math.dist(hand.roi.centre, aim.centre) > config.worst_aim * aim.side
        if hand.presence > 0.1 and not resting and (missed or hand.presence < config.least_presence):
            hand = max(networks.hand(pyramid, hand.roi), hand, key=lambda one: one.presence)
        if hand.presence < config.least_presence:
            return False
        self._take(hand, pyramid, time, exact=not (resting or blurred))
        return True

    def inherit(self, earlier: "HandTrack") -> None:
        """Carry on as the hand that was lost near here a moment ago, unless this is plainly the other one."""
        if self.evidence * math.copysign(1, earlier.evidence) > -self._config.contradiction:
            self.slot = earlier.slot
            self.evidence += earlier.evidence / 2

    def weigh_side(self, face: Face | None) -> None:
        """Add what this frame says: the hand's shape, and which side of the body its arm comes from."""
        rightness = min(max(self.hand.rightness, 0.03), 0.97)
        evidence = self.hand.presence * math.log(rightness / (1 - rightness))
        if face:
            wrist, knuckle = self.hand.points[[0, 9], 0]
            forearm = wrist + 1.5 * (wrist - knuckle)
            evidence += self._config.arm_evidence * math.tanh((face.nose[0] - forearm) / face.width)
        most = self._config.most_evidence
        self.evidence = min(max(self.evidence + evidence / 2, -most), most)

    def _take(self, hand: Hand, pyramid: ImagePyramid, time: float, *, exact: bool) -> None:
        self._move_to(hand, time)
        self.scale += 0.25 * (hand.scale - self.scale)
        self._measured, self._measured_time, self._exact = hand, time, exact
        self._template = FlowTemplate(pyramid, hand, self._config)

    def _move_to(self, hand: Hand, time: float) -> None:
        self._velocity = (hand.roi.centre - self.roi.centre) / max(time - self.seen, 1 / 60)
        self.hand, self.seen = hand, time

    def _carry(self, pyramid: ImagePyramid, time: float, allowed: tuple[FlowLimit, ...]) -> Hand | None:
        """The hand as last measured, moved by optical flow, if that is as good as measuring it again."""
        limits = [limit for limit in allowed if time - self._measured_time <= limit.seconds]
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


def assign_slots(tracks: list[HandTrack], switch_margin: float) -> None:
    """Give each of one or two tracks its slot. A track changes slot only on clear evidence."""
    log_odds = [
        track.evidence + (0 if track.slot is None else switch_margin * (1 - 2 * track.slot))
        for track in tracks
    ]
    first_is_right = log_odds[0] >= (log_odds[1] if len(tracks) == 2 else 0)
    for track, slot in zip(tracks, (0, 1) if first_is_right else (1, 0), strict=False):
        track.slot = slot
