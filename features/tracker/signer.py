"""Who is signing: a running estimate of their face, and which hands can be theirs."""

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
    """The nearest person, kept until someone clearly nearer appears or they have been gone for a while."""

    def __init__(self, networks: Networks, config: TrackerConfig) -> None:
        self.face: Face | None = None
        self._networks, self._config = networks, config
        self._bystanders: list[Face] = []
        self._looked_at: np.ndarray | None = None
        self._surveyed: np.ndarray | None = None
        self._look_time = self._survey_time = self._close_up_time = -math.inf
        self._missing_since: float | None = None
        self._least_width = 0.0
        self._empty_surveys = self._sightings = 0

    def update(self, pyramid: ImagePyramid, time: float) -> None:
        config, missing = self._config, self._missing_since is not None
        if self.face is None:
            periods = config.faceless_survey_periods
            period = periods[min(self._empty_surveys, len(periods) - 1)]
        else:
            period = 2 * config.head_period if missing else config.survey_period
        if self.face and time - self._look_time >= config.head_period:
            head = self.face.roi(1.5)
            if missing or self._changed_share(self._looked_at, pyramid, head) > config.large_change:
                self._take(self._look(pyramid, self.face), pyramid, time)
        waited = time - self._survey_time
        if waited >= min(period, 1.0):
            # A large change may be someone stepping in front.
            least_share = config.small_change if waited >= period else config.large_change
            if self._changed_share(self._surveyed, pyramid, pyramid.whole) > least_share:
                self._survey(pyramid, time)

    def signing_space(self, pyramid: ImagePyramid) -> Roi:
        """Where to search for palms: the smaller it is, the larger the detector sees them."""
        if self.face is None:
            return pyramid.whole
        reach = _shoulders(self.face) + np.array([[-1], [1]]) * self._config.reach * self.face.width
        space = roi_around(np.clip(reach, *pyramid.content))
        return space if space.side > 1 else pyramid.whole

    def rests(self, roi: Roi) -> bool:
        """Whether the hand in this ROI hangs too low to be signing."""
        return bool(self.face and is_resting(roi.y - self.face.nose[1], EAR_TO_EAR * self.face.width))

    def owns(self, track: HandTrack) -> bool:
        """False for a hand too small or too far off to be the signer's, or that fits a bystander better."""
        config, face = self._config, self.face
        if face is None or _nearness(track, face) > config.most_nearness:
            return True
        if _nearness(track, face) < config.least_nearness or self._reach(track, face) > config.reach + 1:
            return False
        # The signer gets the benefit of the doubt, and more so for a hand that has been theirs.
        misfit = self._misfit(track, face) - (0.5 if track.slot is None else 1.5)
        return all(misfit < self._misfit(track, other) for other in self._bystanders)

    def notice(self, track: HandTrack, time: float) -> None:
        """A hand far nearer than the face is a close-up, and the face is that of someone behind."""
        if self.face and _nearness(track, self.face) > self._config.most_nearness:
            self._least_width, self._close_up_time = 1.5 * self.face.width, time
            self._forget()

    def _survey(self, pyramid: ImagePyramid, time: float) -> None:
        self._surveyed, self._survey_time = pyramid.thumbnail, time
        least_width = self._least_width if time - self._close_up_time < self._config.close_up_seconds else 0
        found = self._networks.faces(pyramid, pyramid.whole, self._config.least_survey_score)
        strangers = [face for face in found if not (self.face and _same_person(face, self.face))]
        # A fist or a printed shirt can pass for a face from afar, but seldom close up too.
        confirmed = [self._look(pyramid, face) for face in strangers if face.width > least_width]
        people = sorted(filter(None, confirmed), key=_prominence)
        if people and self._gives_way_to(people[-1]):
            newcomer, former = people.pop(), self.face
            people += [former] if former and self._missing_since is None else []
            self._forget()
            self._take(newcomer, pyramid, time)
        self._bystanders = people
        self._empty_surveys = 0 if self.face else self._empty_surveys + 1

    def _gives_way_to(self, newcomer: Face) -> bool:
        config = self._config
        margin = config.takeover_ratio if self._missing_since is None else config.hidden_takeover_ratio
        return self.face is None or (
            newcomer.width > margin * self.face.width
            and _prominence(newcomer) > margin * _prominence(self.face)
        )

    def _look(self, pyramid: ImagePyramid, face: Face) -> Face | None:
        """Measure a face close up, which is far more exact than the survey."""
        found = self._networks.faces(
            pyramid, face.roi(self._config.head_roi), self._config.least_face_score, near=True
        )
        same = [other for other in found if _same_person(other, face)]
        return min(same, key=lambda other: math.dist(other.nose, face.nose), default=None)

    def _take(self, seen: Face | None, pyramid: ImagePyramid, time: float) -> None:
        self._looked_at, self._look_time = pyramid.thumbnail, time
        if seen:
            self._sightings += 1
            face, self._missing_since = self.face or seen, None
            # A turned or half hidden face measures narrow, so the width is slow to follow.
            nose = face.nose + max(1 / self._sightings, 0.7) * (seen.nose - face.nose)
            width = face.width + max(1 / self._sightings, 0.25) * (seen.width - face.width)
            self.face = Face(nose, width, max(seen.score, face.score))
        elif self._missing_since is None:
            self._missing_since = time
        elif time - self._missing_since > self._config.hidden_face_seconds:
            self._forget()
            self._surveyed = None

    def _forget(self) -> None:
        self.face, self._missing_since, self._sightings, self._bystanders = None, None, 0, []

    def _changed_share(self, before: np.ndarray | None, after: ImagePyramid, roi: Roi) -> float:
        return math.inf if before is None else changed_share(before, after, roi, self._config)

    def _reach(self, track: HandTrack, face: Face) -> float:
        """From the shoulders to the wrist, in face widths as they would appear at the hand's distance."""
        unit = face.width * max(_nearness(track, face) / self._config.usual_nearness, 1)
        return math.dist(track.hand.points[0, :2], _shoulders(face)) / unit

    def _misfit(self, track: HandTrack, face: Face) -> float:
        """Squared standard deviations from this person's own hand, in nearness and in place."""
        nearness = math.log(_nearness(track, face) / self._config.usual_nearness)
        return (nearness / 0.35) ** 2 + (self._reach(track, face) / 1.5) ** 2


def _same_person(one: Face, other: Face) -> bool:
    return math.dist(one.nose, other.nose) < 1.5 * other.width and 0.68 < one.width / other.width < 1.6


def _prominence(face: Face) -> float:
    return face.width * face.score**2


def _shoulders(face: Face) -> np.ndarray:
    return face.nose + np.array([0, _SHOULDERS_BELOW_NOSE * face.width])


def _nearness(track: HandTrack, face: Face) -> float:
    return track.scale * _FACE_METRES / face.width
