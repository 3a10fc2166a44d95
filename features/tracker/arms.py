"""Finding a second hand at the end of its arm, where the palm detector sees only the hand that touches it."""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from .change import changed_share
from .config import TrackerConfig
from .networks import Arm, Face, Hand, Networks
from .roi import ImagePyramid, Roi
from .signer import Signer
from .tracks import HandTrack, touches

# In face widths from the nose: what an upper arm and a forearm cross when their hand comes up.
_ARM_ACROSS, _ARM_DOWN, _ARM_SIDE = 1.5, 3.2, 2.4
_WRIST_TO_MIDDLE = 0.3  # Sides of a hand's ROI.
_USUAL_HAND_ROI = 2.2  # Face widths.
_FINGERS = [7, 8, 11, 12, 15, 16, 19, 20]


class Lead(NamedTuple):
    """What may be the second hand."""

    hand: Hand
    is_right: bool
    least_presence: float
    behind: bool = False

    @property
    def is_guess(self) -> bool:
        return self.least_presence == 0


class OtherArm:
    """The arm whose hand is not tracked. The pose network is dear, so it runs only if that arm has moved."""

    def __init__(self, networks: Networks, signer: Signer, config: TrackerConfig) -> None:
        self._networks, self._signer, self._config = networks, signer, config
        self._when_down: np.ndarray | None = None
        self._look_time = -math.inf
        self._repeats = self._first_looks = 0
        self._is_up = False
        self._arms: list[Arm] = []
        self._arms_time = -math.inf
        self._shapes: dict[bool, tuple[Hand, float]] = {}
        """The right (True) and the left hand as last plainly seen, and when."""

    def note(self, raised: list[HandTrack], pyramid: ImagePyramid, time: float) -> None:
        """Take each frame's raised hands."""
        if len(raised) != 1:
            self._repeats, self._is_up = 0, bool(raised)
        if raised:
            self._first_looks = 0
        elif self._when_down is None:
            self._when_down = pyramid.thumbnail
        if len(raised) == 2 and touches(raised[0].roi, raised[1].roi, self._config):
            return
        for track in raised:
            if track.hand.presence >= self._config.least_presence and not track.behind:
                self._shapes[track.slot == 0] = track.hand, time

    def leads(self, pyramid: ImagePyramid, time: float, known: HandTrack) -> Iterator[Lead]:
        """Measurements of the hand that is not `known`, the surest kind first. None unless a look is due."""
        config, networks, face = self._config, self._networks, self._signer.face
        if face is None or not (arm := self._look(pyramid, time, face, known)):
            return
        plain = networks.hand(pyramid, networks.aim(pyramid, arm.roi))
        if not _repeats(plain, arm, known.hand, config):
            yield Lead(plain, arm.is_right, config.arm_presence)
        if not touches(arm.roi, known.roi, config):
            return
        shape, seen = self._shapes.get(arm.is_right, (None, -math.inf))
        if shape and time - seen <= config.shape_seconds:
            shape = _at_end_of(arm, shape, config)
            aim = shape.roi
        else:
            shape, aim = None, Roi.at(arm.wrist, known.roi.side, arm.roi.angle)
            aim = aim.moved(-_WRIST_TO_MIDDLE * aim.axes[1])
        hidden = networks.hand(pyramid, aim, hide=known.hand)
        if not _repeats(hidden, arm, known.hand, config):
            yield Lead(hidden, arm.is_right, config.arm_presence, behind=True)
        # The network doubts a hand that is mostly covered, but an arm in plain view must end in one.
        if self._is_plain(arm, face):
            yield Lead(shape or _at_end_of(arm, hidden, config), arm.is_right, 0, behind=True)

    def misread(self, tracks: list[HandTrack], pyramid: ImagePyramid, time: float) -> HandTrack | None:
        """Of two hands, one that has settled on the other."""
        config, face = self._config, self._signer.face
        right, left = sorted(tracks, key=lambda track: -track.evidence)
        if not face or right.is_guess or left.is_guess or not _share_fingers(right.hand, left.hand, config):
            return None
        arms = self._seen_arms(pyramid, time, face, config.elbow_seconds)
        for track, other, arm in zip((right, left), (left, right), arms, strict=False):
            if _repeats(track.hand, arm, other.hand, config):
                return track
        return None

    def first_leads(self, pyramid: ImagePyramid, time: float, *, dim: bool) -> Iterator[Lead]:
        """Measurements of the hands of any raised arms, for a picture too poor for the palm detector.

        Looks that find no hand become rarer, but not in a `dim` picture, where little else finds one.
        """
        config, networks, face = self._config, self._networks, self._signer.face
        period = _period(config.first_arm_periods, self._first_looks)
        if not face or time - self._arms_time < (min(period, config.arm_periods[0]) if dim else period):
            return
        self._first_looks += 1
        for arm in self._seen_arms(pyramid, time, face):
            if self._is_raised(arm, pyramid):
                hand = networks.hand(pyramid, networks.aim(pyramid, arm.roi))
                # The pose can't tell the size or the direction of a hand that points at the camera.
                if config.always_ask_arms and hand.presence < config.arm_presence:
                    upright = networks.hand(pyramid, Roi.at(arm.roi.centre, _USUAL_HAND_ROI * face.width))
                    hand = upright if upright.presence >= config.least_presence else hand
                sure = arm.visibility >= config.sure_visibility
                yield Lead(hand, arm.is_right, config.lone_arm_presence if sure else config.arm_presence)

    def _look(self, pyramid: ImagePyramid, time: float, face: Face, known: HandTrack) -> Arm | None:
        """The arm that is not `known`'s, if a look is due and its hand is raised within the picture."""
        periods = self._config.arm_periods if self._is_up else self._config.lowered_arm_periods
        if time - self._look_time < _period(periods, self._repeats):
            return None
        unsure = abs(known.evidence) < self._config.unsure_evidence
        if not (self._is_up or unsure or self._has_moved(pyramid, face, known)):
            return None
        self._look_time = time
        arm = _free_arm(self._seen_arms(pyramid, time, face), known, face)
        was_up, self._is_up = self._is_up, bool(arm and self._is_raised(arm, pyramid))
        self._repeats = self._repeats + 1 if was_up == self._is_up else 0
        if not self._is_up:
            self._when_down = pyramid.thumbnail
            if arm:
                known.tell_side(is_right=not arm.is_right)
        return arm if self._is_up else None

    def _seen_arms(self, pyramid: ImagePyramid, time: float, face: Face, oldest: float = 0) -> list[Arm]:
        """As they were at most `oldest` seconds ago."""
        if time - self._arms_time > oldest:
            self._arms, self._arms_time = self._networks.arms(pyramid, face), time
        return self._arms

    def _has_moved(self, pyramid: ImagePyramid, face: Face, known: HandTrack) -> bool:
        across = _ARM_ACROSS if known.evidence > 0 else -_ARM_ACROSS
        place = Roi.at(face.nose + face.width * np.array([across, _ARM_DOWN]), _ARM_SIDE * face.width)
        hand = known.roi._replace(side=0.7 * known.roi.side)
        return changed_share(self._when_down, pyramid, place, self._config, [hand]) > self._config.arm_change

    def _is_raised(self, arm: Arm, pyramid: ImagePyramid) -> bool:
        inside = 0 < arm.roi.x < pyramid.width and 0 < arm.roi.y < pyramid.height
        return inside and arm.visibility >= self._config.least_visibility and not self._signer.rests(arm.roi)

    def _is_plain(self, arm: Arm, face: Face) -> bool:
        """An arm that is only guessed at tends to lie along the other, with its elbow on the wrong side."""
        outwards = (arm.elbow[0] - face.nose[0]) * (-1 if arm.is_right else 1)
        return arm.visibility >= self._config.sure_visibility and outwards > face.width / 2


def _period(periods: tuple[float, ...], failures: int) -> float:
    return periods[min(failures, len(periods) - 1)]


def _at_end_of(arm: Arm, hand: Hand, config: TrackerConfig) -> Hand:
    """The hand moved to the arm's wrist, and turned as far as it must be to continue the forearm."""
    # The pose has a hidden wrist too near the elbow, where the forearm goes out of sight.
    hand = hand.moved((arm.wrist + arm.roi.centre) / 2 - hand.points[0, :2])
    bend, most = arm.bend(hand), config.guessed_bend
    return hand.turned(min(max(bend, -most), most) - bend)


def _repeats(hand: Hand, arm: Arm, other: Hand, config: TrackerConfig) -> bool:
    """Whether it is a second reading of the other hand: it lies on that, and does not fit its arm."""
    wrong_kind = abs(hand.rightness - arm.is_right) > config.wrong_rightness
    return (wrong_kind or abs(arm.bend(hand)) > config.worst_bend) and _share_fingers(hand, other, config)


def _share_fingers(one: Hand, other: Hand, config: TrackerConfig) -> bool:
    """Whether the fingers of either lie on the other."""
    gaps = np.linalg.norm(one.points[:, None, :2] - other.points[:, :2], axis=-1)
    apart = min(gaps.min(axis=axis)[_FINGERS].mean() for axis in (0, 1))
    return apart < config.same_fingers * max(one.roi.side, other.roi.side)


def _free_arm(arms: list[Arm], known: HandTrack, face: Face) -> Arm | None:
    """Wrists that lie together say little, and then the known hand's shape decides."""
    if not arms:
        return None
    to_right, to_left = (math.dist(arm.wrist, known.hand.points[0, :2]) / face.width for arm in arms)
    return arms[1] if to_left - to_right + math.tanh(known.evidence / 3) > 0 else arms[0]
