"""The signer's hands: following those in view, and searching for more only when one can have appeared."""

import math

import numpy as np

from .change import movement
from .networks import Networks
from .roi import ImagePyramid, Roi
from .signer import Signer
from .tracks import LEAST_PRESENCE, HandTrack, assign_slots, same_hand

_LEAST_PALM_SCORE = 0.5
# A hand on its way in is blurred. Even a faint sign of one is worth another search on the next frame.
_FAINT_PALM_SCORE = 0.3
_PRESENCE_OF_FAINT_PALM = 0.8
# Seconds between palm searches while the picture changes, by how many raised hands are already followed.
_SEARCH_PERIOD = (0.11, 0.18)
# And while only the known hand and its arm move, which may hide the other hand.
_SLOW_SEARCH_PERIOD = 0.5
# The detector misses a palm now and then, so a picture that has settled is searched again at these ages.
_RETRIES = (0.5, 2.0)
_THICKNESS = 0.3
_MEMORY = 0.5
# Of two hands, one this much smaller than the other belongs to someone further back.
_LEAST_SIZE_OF_PAIR = 0.35


class Hands:
    def __init__(self, networks: Networks, signer: Signer) -> None:
        self.tracks: list[HandTrack] = []
        self._networks, self._signer = networks, signer
        self._lost: list[HandTrack] = []
        self._searched: np.ndarray | None = None
        self._known_then: list[Roi] = []
        self._search_time = -math.inf
        self._nearly_found = False
        self._searches = self._retries = 0

    def update(self, pyramid: ImagePyramid, time: float) -> None:
        before, self.tracks = self.tracks, []
        self._lost = [track for track in self._lost if time - track.seen <= _MEMORY]
        just_lost = False
        largest = max((track.scale for track in before), default=0)
        for track in sorted(before, key=lambda track: track.scale < _LEAST_SIZE_OF_PAIR * largest):
            resting = self._signer.rests(track.roi)
            if track.follow(self._networks, pyramid, time, resting=resting) and self._is_welcome(track):
                self._signer.notice(track, time)
                track.weigh_side(self._signer.face)
                self.tracks.append(track)
            elif not resting:
                self._lost.append(track)
                just_lost = True
        if len(self.tracks) < 2 and self._search_is_due(pyramid, time, just_lost=just_lost):
            self._search(pyramid, time)
        if self.tracks:
            assign_slots(self.tracks)

    def _raised(self) -> list[Roi]:
        return [track.roi for track in self.tracks if not self._signer.rests(track.roi)]

    def _is_welcome(self, track: HandTrack) -> bool:
        return self._signer.owns(track) and not any(
            same_hand(track.hand, other.hand) or track.scale < _LEAST_SIZE_OF_PAIR * other.scale
            for other in self.tracks
        )

    def _search_is_due(self, pyramid: ImagePyramid, time: float, *, just_lost: bool) -> bool:
        waited = time - self._search_time
        if self._searched is None or just_lost:
            self._retries = 0
            return True
        raised = self._raised()
        if waited < _SEARCH_PERIOD[len(raised)] and (raised or not self._nearly_found):
            return False
        known = self._known_then + raised
        face = self._signer.face
        moved = movement(self._searched, pyramid, known, _THICKNESS * face.width if face else 0)
        if moved.apart or (moved.anywhere and (self._lost or waited >= _SLOW_SEARCH_PERIOD)):
            self._retries = 0
            return True
        if self._retries < len(_RETRIES) and waited >= _RETRIES[self._retries]:
            self._retries += 1
            return True
        return False

    def _search(self, pyramid: ImagePyramid, time: float) -> None:
        self._searches += 1
        # The face may be a bystander's, so with no hand in view every third search covers everything.
        everywhere = not self.tracks and self._searches % 3 == 0
        space = pyramid.whole if everywhere else self._signer.signing_space(pyramid)
        palms = self._networks.palms(pyramid, space, _FAINT_PALM_SCORE)
        self._nearly_found = any(not self._signer.rests(palm.roi) for palm in palms)
        # A still hand gives the same faint score every time, so an unhurried search follows those up too.
        unhurried = time - self._search_time >= _SLOW_SEARCH_PERIOD
        for palm in palms:
            faint = palm.score < _LEAST_PALM_SCORE
            if len(self.tracks) == 2 or (faint and not unhurried):
                break
            if any(palm.belongs_to(track.hand) for track in self.tracks):
                continue
            hand = self._networks.hand(pyramid, palm.roi, lite=self._signer.rests(palm.roi))
            present = hand.presence >= (_PRESENCE_OF_FAINT_PALM if faint else LEAST_PRESENCE)
            if present and self._is_welcome(track := HandTrack(hand, pyramid, time)):
                track.weigh_side(self._signer.face)
                self._recall(track)
                self.tracks.append(track)
        self._searched, self._search_time = pyramid.thumbnail, time
        self._known_then = self._raised()

    def _recall(self, track: HandTrack) -> None:
        def distance(lost: HandTrack) -> float:
            return math.dist(lost.roi.centre, track.roi.centre) / track.roi.side

        if self._lost and distance(nearest := min(self._lost, key=distance)) < 1:
            track.inherit(nearest)
            self._lost.remove(nearest)
