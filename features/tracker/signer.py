"""One person's face as a running estimate, and which hands can be theirs."""

import math

import numpy as np

from ..geometry import is_resting
from .change import changed_share
from .config import TrackerConfig
from .networks import Face, Networks
from .roi import ImagePyramid, Roi, roi_around
from .tracks import HandTrack

EAR_TO_EAR = 0.88
"""The face width that recordings use, that of MediaPipe's pose model, as a share of the face detector's."""
_FACE_METRES = 0.15
_SHOULDERS_BELOW_NOSE = 1.5  # Face widths.


class Signer:
    """`face` is None for someone of whom only the hands are in view."""

    def __init__(self, networks: Networks, config: TrackerConfig) -> None:
        self._networks, self._config = networks, config
        self._looked_at: np.ndarray | None = None
        self._look_time = self.moved_at = -math.inf
        self.forget()

    def forget(self) -> None:
        self.face: Face | None = None
        self.missing_since: float | None = None
        self._sightings = 0

    def update(self, pyramid: ImagePyramid, time: float) -> None:
        """Measure the face again if that is due."""
        config = self._config
        if self.face and time - self._look_time >= config.head_period:
            changed = changed_share(self._looked_at, pyramid, self.face.roi(1.5), config)
            if self.missing_since is not None or changed > config.large_change:
                self.look(pyramid, time)

    def look(self, pyramid: ImagePyramid, time: float) -> None:
        if self.face and time > self._look_time:
            self.take(close_look(self._networks, pyramid, self.face, self._config), pyramid, time)

    def take(self, seen: Face | None, pyramid: ImagePyramid, time: float) -> None:
        """Take a measurement of the face, or its absence. A face far from the last starts afresh."""
        self._looked_at, self._look_time = pyramid.thumbnail, time
        if seen is None:
            self.missing_since = time if self.missing_since is None else self.missing_since
            return
        if self.face and abs(seen.nose[0] - self.face.nose[0]) > self._config.stride * seen.width:
            self.moved_at = time
        if self.face and not same_person(seen, self.face):
            self.forget()
        self._sightings += 1
        face, self.missing_since = self.face or seen, None
        # A turned or half hidden face measures narrow, so the width is slow to follow.
        nose = face.nose + max(1 / self._sightings, 0.7) * (seen.nose - face.nose)
        width = face.width + max(1 / self._sightings, 0.25) * (seen.width - face.width)
        self.face = Face(nose, width, max(seen.score, face.score))

    def signing_space(self, pyramid: ImagePyramid) -> Roi:
        """Where to search for palms: the smaller it is, the larger the detector sees them."""
        if self.face is None:
            return pyramid.whole
        reach = _shoulders(self.face) + np.array([[-1], [1]]) * self._config.reach * self.face.width
        space = roi_around(np.clip(reach, *pyramid.content))
        return space if space.side > 1 else pyramid.whole

    def near_space(self, pyramid: ImagePyramid) -> Roi | None:
        """The part of the signing space in front of the head and chest, where most hands come up."""
        if self.face is None:
            return None
        space, config = self.signing_space(pyramid), self._config
        side = min(config.quick_search_side * self.face.width, space.side)
        slack = (space.side - side) / 2
        middle = self.face.nose + np.array([0, config.quick_search_drop * self.face.width])
        return Roi.at(np.clip(middle, space.centre - slack, space.centre + slack), side)

    def rests(self, roi: Roi) -> bool:
        """Whether the hand in this ROI hangs too low to be signing."""
        return bool(self.face and is_resting(roi.y - self.face.nose[1], EAR_TO_EAR * self.face.width))

    def owns(self, track: HandTrack, others: list[Face]) -> bool:
        """False for a hand too small or too far off to be this person's, or that fits another face better."""
        config, face = self._config, self.face
        if face is None:
            return True
        if self.is_behind(track):
            return all(other.width <= face.width for other in others)
        if _nearness(track, face) < config.least_nearness or self._reach(track, face) > config.reach + 1:
            return False

        def doubt(other: Face) -> float:
            """Its benefit goes to the owner so far, or else to someone who is clearly in front."""
            return 1.5 if track.slot is not None else 0.5 * (other.width < config.same_row * face.width)

        misfit = self._misfit(track, face)
        return all(misfit - doubt(other) < self._misfit(track, other) for other in others)

    def is_behind(self, track: HandTrack) -> bool:
        """A hand far nearer than the face is a close-up, and the face is that of someone behind."""
        return bool(self.face and _nearness(track, self.face) > self._config.most_nearness)

    def _reach(self, track: HandTrack, face: Face) -> float:
        """From the shoulders to the wrist, in face widths as they would appear at the hand's distance."""
        unit = face.width * max(_nearness(track, face) / self._config.usual_nearness, 1)
        return math.dist(track.hand.points[0, :2], _shoulders(face)) / unit

    def _misfit(self, track: HandTrack, face: Face) -> float:
        """Squared standard deviations from this person's own hand, in nearness and in place."""
        nearness = math.log(_nearness(track, face) / self._config.usual_nearness)
        return (nearness / 0.35) ** 2 + (self._reach(track, face) / 1.5) ** 2


def close_look(networks: Networks, pyramid: ImagePyramid, face: Face, config: TrackerConfig) -> Face | None:
    """Measure a face close up, which is far more exact than a survey."""
    found = networks.faces(pyramid, face.roi(config.head_roi), config.least_face_score, near=True)
    same = [other for other in found if same_person(other, face)]
    return min(same, key=lambda other: math.dist(other.nose, face.nose), default=None)


def same_person(one: Face, other: Face) -> bool:
    return math.dist(one.nose, other.nose) < 1.5 * other.width and 0.68 < one.width / other.width < 1.6


def _shoulders(face: Face) -> np.ndarray:
    return face.nose + np.array([0, _SHOULDERS_BELOW_NOSE * face.width])


def _nearness(track: HandTrack, face: Face) -> float:
    return track.scale * _FACE_METRES / face.width
