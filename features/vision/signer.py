"""Who is signing: a running estimate of their face, and which hands can be theirs."""

import math

import numpy as np

from .change import changed_share
from .networks import Face, Hand, Networks
from .picture import Picture, Window, window_around

_LEAST_SCORE = 0.6
_FACE_METRES = 0.15
# Seconds between looks: at the signer's head while it moves, and at the whole picture for someone nearer.
_HEAD_PERIOD = 0.45
_SURVEY_PERIOD = 3.0
_FIRST_SURVEY_PERIOD = 0.3
# A hand in front of a face hides it for the length of a sign or two.
_PATIENCE = 4.0
# In face widths.
_HEAD_WINDOW = 5.0
_REACH = 5.5
_SHOULDERS_BELOW_NOSE = 1.5


class Signer:
    """The nearest person, kept until someone clearly nearer appears or they have been gone for a while."""

    def __init__(self, networks: Networks) -> None:
        self.face: Face | None = None
        self._networks = networks
        self._bystanders: list[Face] = []
        self._looked_at: Picture | None = None
        self._surveyed: Picture | None = None
        self._look_time = self._survey_time = self._seen_time = -math.inf
        self._empty_surveys = self._sightings = 0

    def update(self, picture: Picture, time: float) -> None:
        period = _SURVEY_PERIOD if self.face else min(_FIRST_SURVEY_PERIOD * 1.5**self._empty_surveys, 1.0)
        whole = window_around(picture.content)
        if time - self._survey_time >= period and _has_changed(self._surveyed, picture, whole, 0.002):
            self._survey(picture, whole, time)
        elif self.face and time - self._look_time >= _HEAD_PERIOD:
            head = Window(*self.face.nose, 1.5 * self.face.width)
            missing = self._seen_time < self._look_time
            if missing or _has_changed(self._looked_at, picture, head, 0.15):
                self._look(picture, self.face, time)

    def signing_space(self, picture: Picture) -> Window:
        """Where to search for palms: the smaller it is, the larger the detector sees them."""
        corners = picture.content
        if self.face:
            reach = _shoulders(self.face) + np.array([[-1], [1]]) * _REACH * self.face.width
            corners = np.clip(reach, *corners)
        space = window_around(corners)
        return space if space.side > 1 else window_around(picture.content)

    def owns(self, hand: Hand) -> bool:
        """False for a hand too small or too far off to be the signer's, or that fits a bystander better."""
        if self.face is None:
            return True
        misfit = _misfit(hand, self.face)
        return misfit < 1 and all(misfit <= _misfit(hand, other) + 0.05 for other in self._bystanders)

    def _survey(self, picture: Picture, whole: Window, time: float) -> None:
        faces = self._networks.faces(picture, whole, _LEAST_SCORE)
        self._surveyed, self._survey_time = picture, time
        self._empty_surveys = 0 if faces else min(self._empty_surveys + 1, 5)
        nearest = max(faces, key=lambda face: face.width, default=None)
        if nearest and (self.face is None or self._gives_way_to(nearest, self.face, time)):
            self.face, self._sightings, self._seen_time = nearest, 0, time
            self._look(picture, nearest, time)
        if self.face:
            self._bystanders = [face for face in faces if not _same_person(face, self.face)]

    def _gives_way_to(self, newcomer: Face, face: Face, time: float) -> bool:
        if _same_person(newcomer, face):
            return False
        missing = self._seen_time < self._look_time
        return newcomer.width > face.width * (0.8 if missing else 1.3)

    def _look(self, picture: Picture, face: Face, time: float) -> None:
        """Measure the face close up, which is far more exact than the survey."""
        found = self._networks.faces(picture, Window(*face.nose, _HEAD_WINDOW * face.width), _LEAST_SCORE)
        same = [other for other in found if _same_person(other, face)]
        if self._seen_time >= self._look_time:
            # It was in view, and unchanged, until now.
            self._seen_time = time - 1e-6
        self._looked_at, self._look_time = picture, time
        if same:
            seen = min(same, key=lambda other: math.dist(other.nose, face.nose))
            self._sightings += 1
            self._seen_time = time
            # A turned or half hidden face measures narrow, so the width is slow to follow.
            nose = face.nose + max(1 / self._sightings, 0.7) * (seen.nose - face.nose)
            width = face.width + max(1 / self._sightings, 0.25) * (seen.width - face.width)
            self.face = Face(nose, width, seen.score)
        elif time - self._seen_time > _PATIENCE:
            self.face, self._surveyed, self._bystanders = None, None, []
        else:
            self._survey_time = min(self._survey_time, time - _SURVEY_PERIOD + _HEAD_PERIOD)


def _has_changed(before: Picture | None, after: Picture, window: Window, least_share: float) -> bool:
    return before is None or changed_share(before, after, window) > least_share


def _same_person(one: Face, other: Face) -> bool:
    return math.dist(one.nose, other.nose) < 1.5 * other.width and 0.7 < one.width / other.width < 1.6


def _shoulders(face: Face) -> np.ndarray:
    return face.nose + np.array([0, _SHOULDERS_BELOW_NOSE * face.width])


def _misfit(hand: Hand, face: Face) -> float:
    """0 for a hand that suits this face in distance from the camera and in place; 1 or more if impossible."""
    nearness = math.log(hand.scale * _FACE_METRES / face.width)
    # Hands are held out in front of the face, seldom behind it.
    depth = max(-nearness / 0.6, (nearness - 0.3) / 4, 0)
    reach = math.dist(hand.points[0, :2], _shoulders(face)) / max(face.width, hand.scale * _FACE_METRES)
    return math.hypot(depth, (reach / (_REACH + 1)) ** 2)
