"""Everyone in the picture, each with their own face and hands."""

import math

import numpy as np

from ..recording import Landmarks
from .config import TrackerConfig
from .hands import Hands
from .networks import Face, Networks
from .presence import Presence
from .roi import ImagePyramid, Roi
from .signer import EAR_TO_EAR, Signer, close_look, same_person
from .survey import Survey


class Person:
    """Someone from when they come into view until they leave."""

    def __init__(self, networks: Networks, config: TrackerConfig, time: float) -> None:
        self.signer = Signer(networks, config)
        self.hands = Hands(networks, self.signer, config)
        self.presence = Presence()
        self.landmarks = nobody(time)
        self.arrived = self.last_seen = time
        self._config = config

    @property
    def width(self) -> float:
        return self.signer.face.width if self.signer.face else 0.0

    @property
    def regions(self) -> list[Roi]:
        """Where a change in the picture is of their making."""
        if face := self.signer.face:
            return [face.roi(11).moved(np.array([0, below * face.width])) for below in (2.5, 8)]
        return [track.roi._replace(side=3 * track.roi.side) for track in self.hands.tracks]

    def is_settled(self, time: float) -> bool:
        """Whether they have kept their place for longer than someone who walks could seem to."""
        since = max(self.arrived, self.signer.moved_at)
        return self.signer.missing_since is None and time - since > self._config.settling_seconds

    def record(self, pyramid: ImagePyramid, time: float) -> None:
        """Bring `landmarks` and `presence` up to date."""
        config, before, presence = self._config, self.landmarks, self.presence
        self.landmarks = _, hands, face = nobody(time)
        centre = (pyramid.width / 2, pyramid.height / 2, 0)
        for track in self.hands.tracks:
            hands[track.slot] = (track.hand.points - centre) / pyramid.height
        if seen := self.signer.face:
            face[:] = np.subtract((*seen.nose, EAR_TO_EAR * seen.width), centre) / pyramid.height
            presence.x, presence.width = float(face[0]), float(face[2])
        if not self.hands.tracks and (seen is None or self.signer.missing_since is not None):
            return
        self.last_seen, elapsed = time, time - before.time
        if time - self.signer.moved_at > config.settling_seconds:
            presence.stayed += elapsed
            if seen and self.hands.tracks:
                raised = hands[:, 9, 1] - face[1] < config.signing_depth * face[2]
                steps = np.linalg.norm((hands - before.hands)[..., :2], axis=-1).mean(axis=-1)
                moving = steps > config.signing_speed * face[2] * elapsed
                # A held sign counts for a little, so that it wins over no sign at all.
                presence.signed += elapsed * ((raised & moving).any() or config.held_share * raised.any())


class People:
    """`present` is never empty: while no face is known, it holds one person without a face."""

    def __init__(self, networks: Networks, config: TrackerConfig) -> None:
        self.present: list[Person] = []
        self._networks, self._config = networks, config
        self._survey = Survey(networks, config)
        self._least_width, self._close_up_time = 0.0, -math.inf

    def update(self, pyramid: ImagePyramid, time: float) -> None:
        self.present = self.present or [Person(self._networks, self._config, time)]
        self._follow_faces(pyramid, time)
        self._find_faces(pyramid, time)
        self.present.sort(key=lambda person: -person.width)
        del self.present[self._config.most_people :]
        self._follow_hands(pyramid, time)
        for person in self.present:
            person.record(pyramid, time)

    def _follow_faces(self, pyramid: ImagePyramid, time: float) -> None:
        for person in self.present[::-1]:
            signer = person.signer
            signer.update(pyramid, time)
            since = signer.missing_since
            gone = since is not None and time - since > self._config.hidden_face_seconds
            # Their hands would go with them, and someone else would be followed in the middle of a sign.
            gone = gone and not (person.hands.raised and self._others(person))
            # When one person passes behind another, both estimates can end up on the same face.
            merged = signer.face and any(
                other.signer.face
                and same_person(signer.face, other.signer.face)
                and math.dist(signer.face.nose, other.signer.face.nose) < 0.4 * other.width
                and other.presence.claim() >= person.presence.claim()
                for other in self._others(person)
            )
            if gone or merged:
                self._survey.hasten()
                if len(self.present) > 1:
                    self.present.remove(person)
                else:
                    signer.forget()

    def _find_faces(self, pyramid: ImagePyramid, time: float) -> None:
        faceless = self.present[0].signer.face is None
        missing = any(person.signer.missing_since is not None for person in self.present)
        self._admit(self._survey.whole(pyramid, time, faceless=faceless, missing=missing), pyramid, time)
        known = [roi for person in self.present for roi in person.regions]
        self._admit(self._survey.tiles(pyramid, time, known), pyramid, time)

    def _admit(self, found: list[Face], pyramid: ImagePyramid, time: float) -> None:
        config = self._config
        least_width = self._least_width if time - self._close_up_time < config.close_up_seconds else 0
        for rough in sorted(found, key=lambda face: -face.width * face.score**2):
            if rough.width <= least_width or self._knows(rough):
                continue
            # A fist or a printed shirt can pass for a face from afar, but seldom close up too.
            face = close_look(self._networks, pyramid, rough, config)
            if face is None or self._knows(face):
                continue
            for person in self.present:
                person.signer.look(pyramid, time)
            if self._is_on_someone(face):
                continue
            x = (face.nose[0] - pyramid.width / 2) / pyramid.height
            heirs = [person for person in self.present if self._may_have_become(person, face)]
            heir = min(heirs, key=lambda person, x=x: abs(person.presence.x - x), default=None)
            if heir is None:
                self.present.append(heir := Person(self._networks, config, time))
            heir.signer.take(face, pyramid, time)

    def _knows(self, face: Face) -> bool:
        return any(person.signer.face and same_person(face, person.signer.face) for person in self.present)

    def _is_on_someone(self, face: Face) -> bool:
        """Whether it lies on the head, chest or hand of someone in plain view, as a fist or a print does."""
        for person in self.present:
            if (known := person.signer.face) and person.signer.missing_since is None:
                across, down = (face.nose - known.nose) / known.width
                on_body = abs(across) < 1 and -1 < down < 5
                on_hand = any(math.dist(face.nose, it.centre) < it.side / 3 for it in person.hands.raised)
                if (on_body or on_hand) and face.width < self._config.takeover_ratio * known.width:
                    return True
        return False

    def _may_have_become(self, person: Person, face: Face) -> bool:
        """Whether a new face can be theirs: they had none, or it vanished and no hand of theirs hides it."""
        if person.signer.face is None:
            return True
        ratio = self._config.hidden_takeover_ratio
        vanished = person.signer.missing_since is not None and not person.hands.raised
        return vanished and face.width > ratio * person.width

    def _follow_hands(self, pyramid: ImagePyramid, time: float) -> None:
        front = self._config.same_row * self.present[0].width
        for person in self.present:
            if person.width >= front or person.hands.tracks or person.is_settled(time):
                others = self._others(person)
                faces = [other.signer.face for other in others if other.signer.face]
                person.hands.update(
                    pyramid, time, faces, [it for other in others for it in other.hands.tracks]
                )
        nearest = self.present[0]
        # A doubtful hand, as a dark torso can give for a frame, must not cost the signer their face.
        sure = (it for it in nearest.hands.tracks if it.hand.presence >= self._config.sure_presence)
        if any(map(nearest.signer.is_behind, sure)):
            self._least_width, self._close_up_time = 1.5 * nearest.width, time
            nearest.signer.forget()
            self.present = [nearest]

    def _others(self, person: Person) -> list[Person]:
        return [other for other in self.present if other is not person]


def nobody(time: float) -> Landmarks:
    return Landmarks(time, np.full((2, 21, 3), np.nan, np.float32), np.full(3, np.nan, np.float32))
