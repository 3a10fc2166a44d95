"""The signer's hands: following those in view, and searching for more only when one can have appeared."""

import math

from .change import changed_share
from .networks import Networks
from .picture import Picture, Window
from .signer import Signer
from .tracks import LEAST_PRESENCE, Track, assign_slots, same_hand

_LEAST_PALM_SCORE = 0.4
# Seconds between palm searches while the picture changes, by how many hands are already followed.
_SEARCH_PERIOD = (0.11, 0.18)
# The detector misses a palm now and then, so a picture that has settled is searched again at these ages.
_RETRIES = (0.18, 0.6, 2.0)
_LEAST_CHANGED_SHARE = 0.001
_MEMORY = 0.5
_KNOWN_OVERLAP = 0.5


class Hands:
    def __init__(self, networks: Networks, signer: Signer) -> None:
        self.tracks: list[Track] = []
        self._networks, self._signer = networks, signer
        self._lost: list[Track] = []
        self._searched: Picture | None = None
        self._known_then: list[Window] = []
        self._search_time = -math.inf
        self._retries = 0

    def update(self, picture: Picture, time: float) -> None:
        before, self.tracks = self.tracks, []
        for track in before:
            if track.follow(self._networks, picture, time) and self._is_welcome(track):
                self.tracks.append(track)
            else:
                self._lost.append(track)
        self._lost = [track for track in self._lost if time - track.seen <= _MEMORY]
        if len(self.tracks) < 2:
            space = self._signer.signing_space(picture)
            if self._search_is_due(picture, space, time, just_lost=len(self.tracks) < len(before)):
                self._search(picture, space, time)
        for track in self.tracks:
            track.weigh_side(self._signer.face)
        if self.tracks:
            assign_slots(self.tracks)

    def _is_welcome(self, track: Track) -> bool:
        return self._signer.owns(track.hand) and not any(same_hand(track.hand, t.hand) for t in self.tracks)

    def _search_is_due(self, picture: Picture, space: Window, time: float, *, just_lost: bool) -> bool:
        waited = time - self._search_time
        if self._searched is None or just_lost:
            self._retries = 0
            return True
        if waited < _SEARCH_PERIOD[len(self.tracks)]:
            return False
        known = self._known_then + [track.window for track in self.tracks]
        if changed_share(self._searched, picture, space, apart_from=known) > _LEAST_CHANGED_SHARE:
            self._retries = 0
            return True
        if self._retries < len(_RETRIES) and waited >= _RETRIES[self._retries]:
            self._retries += 1
            return True
        return False

    def _search(self, picture: Picture, space: Window, time: float) -> None:
        for window in self._networks.palms(picture, space, _LEAST_PALM_SCORE):
            if len(self.tracks) == 2:
                break
            if any(window.overlap(track.window) > _KNOWN_OVERLAP for track in self.tracks):
                continue
            track = Track(self._networks.hand(picture, window), picture, time)
            if track.hand.presence >= LEAST_PRESENCE and self._is_welcome(track):
                self._recall(track)
                self.tracks.append(track)
        self._searched, self._search_time = picture, time
        self._known_then = [track.window for track in self.tracks]

    def _recall(self, track: Track) -> None:
        def distance(lost: Track) -> float:
            return math.dist(lost.window.centre, track.window.centre) / track.window.side

        if self._lost and distance(nearest := min(self._lost, key=distance)) < 1:
            track.inherit(nearest)
            self._lost.remove(nearest)
