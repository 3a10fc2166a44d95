"""Who is signing: a running estimate of their face, and which hands can be theirs."""

import math

import numpy as np

from .change import changed_share
from .networks import Face, Networks
from .roi import ImagePyramid, Roi, roi_around
from .tracks import HandTrack

_LEAST_SCORE, _LEAST_SURVEY_SCORE = 0.6, 0.4
_FACE_METRES = 0.15
# Seconds between looks: at the signer's head while it moves, and at the whole picture for other people.
_HEAD_PERIOD = 0.45
_SURVEY_PERIOD = 3.0
_FACELESS_SURVEY_PERIODS = (0.1, 0.2, 0.4, 1.0)
# A hand in front of a face hides it for the length of a sign or two.
_PATIENCE = 4.0
# In face widths.
_HEAD_ROI = 3.5
_REACH = 5.5
_SHOULDERS_BELOW_NOSE = 1.5
_REST_BELOW_NOSE = 4.4
# How much larger than at the face's distance a person's own hand appears: at least, as a rule, and at most.
_LEAST_NEARNESS, _USUAL_NEARNESS, _MOST_NEARNESS = 0.6, 1.5, 4.5
_CLOSE_UP_MEMORY = 30.0


class Signer:
    """The nearest person, kept until someone clearly nearer appears or they have been gone for a while."""

    def __init__(self, networks: Networks) -> None:
        self.face: Face | None = None
        self._networks = networks
        self._bystanders: list[Face] = []
        self._looked_at: np.ndarray | None = None
        self._surveyed: np.ndarray | None = None
        self._look_time = self._survey_time = self._close_up_time = -math.inf
        self._missing_since: float | None = None
        self._least_width = 0.0
        self._empty_surveys = self._sightings = 0

    def update(self, pyramid: ImagePyramid, time: float) -> None:
        missing = self._missing_since is not None
        if self.face is None:
            period = _FACELESS_SURVEY_PERIODS[min(self._empty_surveys, len(_FACELESS_SURVEY_PERIODS) - 1)]
        else:
            period = 2 * _HEAD_PERIOD if missing else _SURVEY_PERIOD
        if self.face and time - self._look_time >= _HEAD_PERIOD:
            head = self.face.roi(1.5)
            if missing or _has_changed(self._looked_at, pyramid, head, 0.15):
                self._take(self._look(pyramid, self.face), pyramid, time)
        waited = time - self._survey_time
        if waited >= min(period, 1.0):
            # A large change may be someone stepping in front.
            least_share = 0.002 if waited >= period else 0.15
            if _has_changed(self._surveyed, pyramid, pyramid.whole, least_share):
                self._survey(pyramid, time)

    def signing_space(self, pyramid: ImagePyramid) -> Roi:
        """Where to search for palms: the smaller it is, the larger the detector sees them."""
        if self.face is None:
            return pyramid.whole
        reach = _shoulders(self.face) + np.array([[-1], [1]]) * _REACH * self.face.width
        space = roi_around(np.clip(reach, *pyramid.content))
        return space if space.side > 1 else pyramid.whole

    def rests(self, roi: Roi) -> bool:
        """Whether the hand in this ROI hangs too low to be signing."""
        return bool(self.face and roi.y > self.face.nose[1] + _REST_BELOW_NOSE * self.face.width)

    def owns(self, track: HandTrack) -> bool:
        """False for a hand too small or too far off to be the signer's, or that fits a bystander better."""
        if self.face is None:
            return True
        if _nearness(track, self.face) > _MOST_NEARNESS:
            return True
        if _nearness(track, self.face) < _LEAST_NEARNESS or _reach(track, self.face) > _REACH + 1:
            return False
        # The signer gets the benefit of the doubt, and more so for a hand that has been theirs.
        misfit = _misfit(track, self.face) - (0.5 if track.slot is None else 1.5)
        return all(misfit < _misfit(track, other) for other in self._bystanders)

    def notice(self, track: HandTrack, time: float) -> None:
        """A hand far nearer than the face is a close-up, and the face is that of someone behind."""
        if self.face and _nearness(track, self.face) > _MOST_NEARNESS:
            self._least_width, self._close_up_time = 1.5 * self.face.width, time
            self._forget()

    def _survey(self, pyramid: ImagePyramid, time: float) -> None:
        self._surveyed, self._survey_time = pyramid.thumbnail, time
        least_width = self._least_width if time - self._close_up_time < _CLOSE_UP_MEMORY else 0
        glimpsed = self._networks.faces(pyramid, pyramid.whole, _LEAST_SURVEY_SCORE)
        strangers = [face for face in glimpsed if not (self.face and _same_person(face, self.face))]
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
        margin = 1.3 if self._missing_since is None else 0.85
        return self.face is None or (
            newcomer.width > margin * self.face.width
            and _prominence(newcomer) > margin * _prominence(self.face)
        )

    def _look(self, pyramid: ImagePyramid, face: Face) -> Face | None:
        """Measure a face close up, which is far more exact than the survey."""
        found = self._networks.faces(pyramid, face.roi(_HEAD_ROI), _LEAST_SCORE, near=True)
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
        elif time - self._missing_since > _PATIENCE:
            self._forget()
            self._surveyed = None

    def _forget(self) -> None:
        self.face, self._missing_since, self._sightings, self._bystanders = None, None, 0, []


def _has_changed(before: np.ndarray | None, after: ImagePyramid, roi: Roi, least_share: float) -> bool:
    return before is None or changed_share(before, after, roi) > least_share


def _same_person(one: Face, other: Face) -> bool:
    return math.dist(one.nose, other.nose) < 1.5 * other.width and 0.68 < one.width / other.width < 1.6


def _prominence(face: Face) -> float:
    return face.width * face.score**2


def _shoulders(face: Face) -> np.ndarray:
    return face.nose + np.array([0, _SHOULDERS_BELOW_NOSE * face.width])


def _nearness(track: HandTrack, face: Face) -> float:
    return track.scale * _FACE_METRES / face.width


def _reach(track: HandTrack, face: Face) -> float:
    """From the shoulders to the wrist, in face widths as they would appear at the hand's distance."""
    unit = face.width * max(_nearness(track, face) / _USUAL_NEARNESS, 1)
    return math.dist(track.hand.points[0, :2], _shoulders(face)) / unit


def _misfit(track: HandTrack, face: Face) -> float:
    """Squared standard deviations from this person's own hand, in distance from the camera and in place."""
    return (math.log(_nearness(track, face) / _USUAL_NEARNESS) / 0.35) ** 2 + (_reach(track, face) / 1.5) ** 2
