"""The signer's hands: following those in view, and searching for more only when one can have appeared."""

import math
from collections.abc import Iterator

import numpy as np

from .arms import Lead, OtherArm
from .change import movement
from .config import TrackerConfig
from .light import is_dim
from .networks import Face, Hand, Networks
from .roi import ImagePyramid, Roi
from .signer import Signer
from .tracks import HandTrack, assign_slots, same_hand


class Hands:
    """`tracks` holds the signer's hands, at most two, as of the last `update`."""

    def __init__(self, networks: Networks, signer: Signer, config: TrackerConfig) -> None:
        self.tracks: list[HandTrack] = []
        self._networks, self._signer, self._config = networks, signer, config
        self._other_arm = OtherArm(networks, signer, config)
        self._lost: list[HandTrack] = []
        self._other_faces: list[Face] = []
        self._other_hands: list[HandTrack] = []
        self._searched: np.ndarray | None = None
        self._known_then: list[Roi] = []
        self._stirring: list[np.ndarray] = []
        """The places where a hand may have appeared since the last search."""
        self._search_time = self._full_search_time = -math.inf
        self._nearly_found = self._dim = False
        self._searches = self._retries = 0

    def update(self, pyramid: ImagePyramid, time: float, faces: list[Face], hands: list[HandTrack]) -> None:
        """`faces` and `hands` are those of everyone else."""
        self._other_faces, self._other_hands = faces, hands
        before, self.tracks = self.tracks, []
        self._lost = [track for track in self._lost if time - track.seen <= self._config.lost_hand_seconds]
        just_lost = False
        largest = max((track.scale for track in before), default=0)
        # The hand that is followed first keeps its place if both settle on one.
        before.sort(
            key=lambda it: (it.scale < self._config.least_pair_ratio * largest, it.behind, -it.hand.presence)
        )
        for track in before:
            resting, other = self._signer.rests(track.roi), self.tracks[0].hand if self.tracks else None
            followed = track.follow(self._networks, pyramid, time, resting=resting, other=other)
            if followed and self._is_welcome(track):
                track.weigh_side(self._signer.face)
                self.tracks.append(track)
            elif not resting and not track.is_leaving(pyramid):
                self._lost.append(track)
                just_lost |= not track.is_guess
        if len(self.tracks) < 2 and self._search_is_due(pyramid, time, just_lost=just_lost):
            self._search(pyramid, time, None if just_lost else self._quick_space(pyramid, time))
            # A small face may be a bystander's behind a close-up hand, which need not move to be found.
            if self._searches == 1 and not (self.tracks or faces) and self._is_far_off(pyramid):
                self._search(pyramid, time)
            if (self._nearly_found or self._dim or self._config.always_ask_arms) and not self.raised:
                self._follow_up(self._other_arm.first_leads(pyramid, time, dim=self._dim), pyramid, time)
        if len(self.tracks) == 2 and (misread := self._other_arm.misread(self.tracks, pyramid, time)):
            self.tracks.remove(misread)
        if len(self.tracks) == len(self.raised) == 1:
            self._follow_up(self._other_arm.leads(pyramid, time, self.tracks[0]), pyramid, time)
        if self.tracks:
            assign_slots(self.tracks, self._config.switch_margin)
        self._other_arm.note([it for it in self.tracks if not self._signer.rests(it.roi)], pyramid, time)

    @property
    def raised(self) -> list[Roi]:
        return [track.roi for track in self.tracks if not self._signer.rests(track.roi)]

    def _is_far_off(self, pyramid: ImagePyramid) -> bool:
        return self._signer.signing_space(pyramid).side < pyramid.whole.side / 2

    def _is_welcome(self, track: HandTrack) -> bool:
        if any(same_hand(track.hand, other.hand) for other in self._other_hands):
            return False
        return self._signer.owns(track, self._other_faces) and not any(
            track.scale < self._config.least_pair_ratio * other.scale for other in self.tracks
        )

    def _adopt(self, hand: Hand, pyramid: ImagePyramid, time: float, least: float) -> HandTrack | None:
        """Start to track a hand, if its presence is at least `least`, it is new and it is this person's."""
        if hand.presence < least or any(same_hand(hand, other.hand) for other in self.tracks):
            return None
        if not self._is_welcome(track := HandTrack(hand, pyramid, time, self._config)):
            return None
        track.weigh_side(self._signer.face)
        self._recall(track)
        self.tracks.append(track)
        return track

    def _follow_up(self, leads: Iterator[Lead], pyramid: ImagePyramid, time: float) -> None:
        """Adopt hands that were found by their arms, until there are two."""
        while len(self.tracks) < 2 and (lead := next(leads, None)):
            if track := self._adopt(lead.hand, pyramid, time, lead.least_presence):
                track.behind, track.is_guess = lead.behind, lead.is_guess
                track.tell_side(is_right=lead.is_right)

    def _search_is_due(self, pyramid: ImagePyramid, time: float, *, just_lost: bool) -> bool:
        config, waited = self._config, time - self._search_time
        if self._searched is None or just_lost:
            self._retries = 0
            return True
        raised = self.raised
        if waited < config.search_period and (raised or not self._nearly_found):
            return False
        face = self._signer.face
        thickness = config.hand_thickness * face.width if face else 0
        known = self._known_then + raised + [track.roi for track in self._other_hands]
        moved = movement(self._searched, pyramid, known, thickness, config)
        # Where the other arm is watched, a hand that comes up beside the known one is found by that.
        slow = config.watched_search_period if raised and face else config.slow_search_period
        overdue = moved.anywhere and (self._lost or waited >= slow)
        self._stirring = [box.mean(axis=0) for box in moved.apart if self._may_be_new_hand(box)]
        if overdue or self._stirring:
            self._retries = 0
            return True
        if self._retries < len(config.retry_periods) and waited >= config.retry_periods[self._retries]:
            self._retries += 1
            return True
        return False

    def _may_be_new_hand(self, change: np.ndarray) -> bool:
        """`change` is a box's two corners. Not if it is the head's, at rest, or on the known hand's side."""
        if not (face := self._signer.face):
            return True
        (left, top), (right, bottom) = (change - face.nose) / face.width
        of_head = max(-left, right, -top, bottom) < self._config.head_reach
        if of_head or self._signer.rests(Roi.at(change[0], 1)):
            return False
        if not self.raised:
            return True
        return right > 0.5 if self.tracks[0].evidence > 0 else left < -0.5

    def _quick_space(self, pyramid: ImagePyramid, time: float) -> Roi | None:
        """Where a quick search will do, unless it is dim or a hand may be outside that space."""
        if self._dim or time - self._full_search_time >= self._config.full_search_period:
            return None
        near = self._signer.near_space(pyramid)
        places = self._stirring + [track.roi.centre for track in self._lost]
        return (
            near if near and all(np.abs(it - near.centre).max() < 0.45 * near.side for it in places) else None
        )

    def _search(self, pyramid: ImagePyramid, time: float, near: Roi | None = None) -> None:
        """A full search, or a quick one of the space `near` the head and chest."""
        config = self._config
        self._searches += 1
        # The face may be a bystander's, so with no hand in view every third search covers everything.
        everywhere = not self.tracks and not self._other_faces and self._searches % 3 == 2
        space = pyramid.whole if everywhere else self._signer.signing_space(pyramid)
        if not near:
            self._full_search_time = time
        self._dim = is_dim(pyramid.cut(self._signer.face.roi(1) if self._signer.face else space, 16))
        palms = self._networks.palms(pyramid, near or space, config.faint_palm_score, small=bool(near))
        self._nearly_found = any(not self._signer.rests(palm.roi) for palm in palms)
        # A still hand gives the same faint score every time, so an unhurried search follows those up too.
        unhurried = time - self._search_time >= config.slow_search_period
        for palm in palms:
            faint = palm.score < config.least_palm_score
            if len(self.tracks) == 2 or (faint and not unhurried):
                break
            if faint and self._signer.rests(palm.roi):
                continue
            if any(palm.belongs_to(track.hand) for track in self.tracks + self._other_hands):
                continue
            hand = self._networks.hand(pyramid, palm.roi)
            self._adopt(hand, pyramid, time, config.faint_palm_presence if faint else config.least_presence)
        self._searched, self._search_time = pyramid.thumbnail, time
        self._known_then, self._stirring = self.raised, []

    def _recall(self, track: HandTrack) -> None:
        def distance(lost: HandTrack) -> float:
            return math.dist(lost.roi.centre, track.roi.centre) / track.roi.side

        if self._lost and distance(nearest := min(self._lost, key=distance)) < 1:
            track.inherit(nearest)
            self._lost.remove(nearest)
