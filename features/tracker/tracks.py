"""Following a hand from frame to frame, and telling the right hand from the left."""

import math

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
        self.behind = False
        """Whether it can be measured only with the other hand painted over."""
        self.is_guess = False
        """Whether only its arm showed it. It then moves with the picture until the arm is looked at again."""
        self._covered = False
        self.scale = hand.scale
        """A running mean of `Hand.scale`."""
        self.hand, self.seen = hand, time
        # It comes from the palm detector's rough ROI.
        self._take(hand, pyramid, time, exact=False)

    @property
    def roi(self) -> Roi:
        return self.hand.roi

    @property
    def is_measured(self) -> bool:
        """False while the other hand covers it, so that its fingers are a guess."""
        return not (self.is_guess or self._covered)

    def follow(
        self, networks: Networks, pyramid: ImagePyramid, time: float, *, resting: bool, other: Hand | None
    ) -> bool:
        """Move on to a new picture. False if the hand is lost. `other` is the person's other hand."""
        config = self._config
        moving = (config.smooth_flow, config.held_flow, config.still_flow) if self._exact else ()
        if carried := self._carry(pyramid, time, (config.resting_flow,) if resting else moving):
            self._move_to(carried, time)
            self._covered = False
            return True
        start = self._measured.roi
        expected = self.roi.centre - start.centre + 0.7 * self._velocity * min(time - self.seen, 0.15)
        shift = self._template.shift(pyramid, expected)
        if self.is_guess:
            self._move_to(self._measured.moved(shift), time)
            # With the other hand gone, nothing covers this one, and it would stay behind on the body.
            return other is not None and time - self._measured_time < config.guess_seconds
        aim = start.moved(shift)
        step = math.dist(aim.centre, self.roi.centre) / aim.side
        other = other if other and touches(aim, other.roi, config) else None

        def is_good(hand: Hand) -> bool:
            mistaken = self._is_other_hand(hand) or (other and same_hand(hand, other))
            return hand.presence >= config.kept_presence and not mistaken

        hand = networks.hand(pyramid, aim, hide=other if self.behind else None)
        missed = math.dist(hand.roi.centre, aim.centre) > config.worst_aim * aim.side
        if other and not is_good(hand):
            # The other way is tried at once if the hand has just gone, and otherwise on the next frame.
            self.behind = not self.behind
            if self.seen == self._measured_time:
                hand = networks.hand(pyramid, aim, hide=other if self.behind else None)
        elif not resting and (missed or not is_good(hand)) and hand.presence > config.hopeless_presence:
            again = networks.hand(pyramid, hand.roi, hide=other if self.behind else None)
            hand = max(again, hand, key=lambda one: (is_good(one), one.presence))
        self.behind &= other is not None
        self._covered = not is_good(hand)
        if is_good(hand):
            self._take(hand, pyramid, time, exact=not resting and step <= config.blurring_step)
        elif other and not resting and time - self._measured_time <= config.covered_seconds:
            # A hand does not vanish behind the other: it keeps its shape, and moves with the picture there.
            self._move_to(self._measured.moved(shift), time)
        return self.seen == time

    def is_leaving(self, pyramid: ImagePyramid) -> bool:
        """Whether it is on its way out of the picture."""
        x, y = self.roi.centre + self._velocity * self._config.leaving_seconds
        return not (0 < x < pyramid.width and 0 < y < pyramid.height)

    def inherit(self, earlier: "HandTrack") -> None:
        """Carry on as the hand that was lost near here a moment ago, unless this is plainly the other one."""
        if self.evidence * math.copysign(1, earlier.evidence) > -self._config.contradiction:
            self.slot = earlier.slot
            self.evidence += earlier.evidence / 2

    def tell_side(self, *, is_right: bool) -> None:
        """Take the word of the pose, which sees whose arm it is."""
        self.evidence = self._config.most_evidence * (1 if is_right else -1)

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

    def _is_other_hand(self, hand: Hand) -> bool:
        """Whether a measurement has slipped onto the other hand: it is of that kind, and points elsewhere."""
        turn = abs(math.remainder(hand.roi.angle - self.roi.angle, math.tau))
        opposite = abs(hand.rightness - self._measured.rightness) > self._config.slip_rightness
        return opposite and turn > self._config.slip_turn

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
        return self._measured.moved(steps)


def touches(one: Roi, other: Roi, config: TrackerConfig) -> bool:
    return math.dist(one[:2], other[:2]) < config.touching * max(one.side, other.side)


def same_hand(one: Hand, other: Hand) -> bool:
    """Whether two ROIs have settled on one hand. Touching hands overlap too, but not joint by joint,
    and they look like a right and a left.
    """
    apart = np.linalg.norm(one.points[:, :2] - other.points[:, :2], axis=1).mean()
    alike = abs(one.rightness + other.rightness - 1) > 0.7
    return apart < (0.2 if alike else 0.08) * max(one.roi.side, other.roi.side)


def assign_slots(tracks: list[HandTrack], switch_margin: float) -> None:
    """Give each of one or two tracks its slot. A track changes slot only on clear evidence."""
    log_odds = [
        track.evidence + (0 if track.slot is None else switch_margin * (1 - 2 * track.slot))
        for track in tracks
    ]
    first_is_right = log_odds[0] >= (log_odds[1] if len(tracks) == 2 else 0)
    for track, slot in zip(tracks, (0, 1) if first_is_right else (1, 0), strict=False):
        track.slot = slot
