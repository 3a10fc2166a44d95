"""Looking a movement up: the likeliest signs for it, to be played under the picture."""

import math
from dataclasses import dataclass

from ...features.geometry import raised_hands
from ..api import classify
from ..display.gallery import SIDE_BY_SIDE, Gallery, Player
from ..messages import Notice
from ..recognition.model import Model
from ..teaching.cutter import Take
from ..types import Candidate
from .session import Session


@dataclass(frozen=True)
class LookUpConfig:
    """Which movements are looked up unasked, and how. See benchmarks/look_up.py. Times are in seconds."""

    wait: float = 0.5
    """After a movement, for the decoder to report it after all."""
    shortest: float = 0.5
    longest: float = 3.5
    depth: float = 2.2
    """In face widths below the nose. Nearly every sign rises above this; many gestures do not."""
    least_probability: float = 0.1
    """That the first page of candidates must have together. A fidget is like no sign."""
    shown: float = 20.0
    candidates: int = 12
    speed: float = 0.6
    """Slower than life, so that a sign can be followed."""


LOOK_UP_CONFIG = LookUpConfig()


class LookUp:
    """Opens by itself after a sign that was not recognised. Recognition goes on meanwhile."""

    def __init__(self, session: Session, config: LookUpConfig = LOOK_UP_CONFIG) -> None:
        self.candidates: list[Candidate] = []
        """Empty while it is closed."""
        self._session, self._config = session, config
        self._considered: Take | None = None
        self._model: Model | None = None
        self._players: list[Player] = []
        self._first = 0
        self._recognised = False
        self._opened_at = self._until = -math.inf

    @property
    def keys(self) -> list[tuple[str, str]]:
        return [("← →", "More signs")] if len(self.candidates) > SIDE_BY_SIDE else []

    def update(self, *, may_open: bool) -> None:
        """Call it for every frame."""
        movement, config = self._session.feedback.movement, self._config
        signed_since = self._until < math.inf and self._reported_after(self._opened_at)
        if not may_open or signed_since or self._now > self._until:
            self.close()
        if movement is None or movement is self._considered or self._now < movement.end + config.wait:
            return
        self._considered = movement
        acting = self._session.actions is not None and self._session.actions.armed
        missed = may_open and not acting and not self._reported_after(movement.start)
        if missed and self._until < math.inf and self._is_like_a_sign(movement):
            self._open(movement, self._now + config.shown, config.least_probability)

    def ask(self) -> bool:
        """Look the last movement up, recognised or not, until it is closed. Returns whether there was one."""
        if movement := self._session.feedback.movement:
            self._considered = movement
            self._open(movement, math.inf, 0.0)
        return bool(self.candidates)

    def close(self) -> None:
        self.candidates, self._players, self._until = [], [], -math.inf

    def turn(self, pages: int) -> None:
        """Go to other candidates. They then stay until they are closed."""
        count = math.ceil(len(self.candidates) / SIDE_BY_SIDE)
        self._until = math.inf
        self._show((self._first + pages * SIDE_BY_SIDE) % (count * SIDE_BY_SIDE))

    def gallery(self) -> Gallery:
        title = "The likeliest signs" if self._recognised else "Not recognised. Was it one of these?"
        aside = f"{self._first + 1} to {self._first + len(self._players)} of {len(self.candidates)}"
        return Gallery(title, aside, self._players, (self._now - self._opened_at) * self._config.speed)

    @property
    def _now(self) -> float:
        return self._session.feedback.now

    def _reported_after(self, moment: float) -> bool:
        history = self._session.feedback.history
        return bool(history) and history[-1].emitted > moment

    def _is_like_a_sign(self, movement: Take) -> bool:
        config = self._config
        lasts = config.shortest <= movement.end - movement.start <= config.longest
        return lasts and any(raised_hands(frame, config.depth).any() for frame in movement.recording)

    def _open(self, movement: Take, until: float, least_probability: float) -> None:
        if (model := self._session.recogniser.model) is None:
            return
        top, hand = self._config.candidates, self._session.hand
        found = classify(movement.recording, model, hand=hand, top=top).candidates
        if found and sum(it.probability for it in found[:SIDE_BY_SIDE]) >= least_probability:
            self.candidates, self._model, self._until = found, model, until
            self._recognised = self._reported_after(movement.start)
            self._show(0)

    def _show(self, first: int) -> None:
        assert self._model is not None
        self._first, self._opened_at = first, self._now
        self._players = [
            Player.of(
                sign, Notice(f"{chance:.0%}" if chance >= 0.01 else "<1%"), self._model.demonstration(sign)
            )
            for sign, chance in self.candidates[first : first + SIDE_BY_SIDE]
        ]
