"""The practice window: it shows the sign, then each attempt's replay, and at last the summary."""

import math
import time
from collections.abc import Callable

from ..display.playback import Playback
from ..display.practice_screen import Figures, PracticeView, draw_practice_screen, draw_summary
from ..display.window import Window
from ..live.session import Session
from ..messages import Notice, counted
from .advice import Advice
from .coach import Coach, Review, side_by_side
from .config import PracticeConfig

INTERVAL = 1 / 30
"""Seconds between drawings, at least."""
WAITING = Notice("Your turn"), [Advice("", "Watch the model. Then make the sign once, and lower your hands")]
WATCHING = Notice("Watching…"), [Advice("", "Lower your hands when you are done, or hold still")]


class PracticeViewer:
    def __init__(
        self,
        window: Window,
        coach: Coach,
        session: Session,
        config: PracticeConfig,
        clock: Callable[[], float] = time.monotonic,
    ) -> None:
        self._clock = clock
        self.finished = self._closed = False
        """Whether the learner has had enough."""
        self._window, self._coach, self._session, self._config = window, coach, session, config
        self._playback, self._drawn_at = Playback(0), self._clock()
        self._show_target()

    @property
    def between_signs(self) -> bool:
        """Whether the last attempt at a sign is still being replayed."""
        return self._seconds_left < math.inf

    def wait(self) -> None:
        """Before the first frame."""
        draw_practice_screen(self._window.canvas(), self._view(False)._replace(notice=Notice("Starting…")))
        self._window.flip()

    def show(self, review: Review, moved_on: bool) -> None:
        """Replay an attempt: until the next one, or for a while if the round has moved on."""
        self._sign, self._review = review.verdict.target, review
        if evidence := review.verdict.evidence:
            self._figures = Figures.of(*side_by_side(evidence.comparison, review.attempt))
        self._playback.restart(float(self._figures.model.time[-1]))
        shown = self._config.pass_shown if review.verdict.passed else self._config.miss_shown
        self._seconds_left = max(shown, self._playback.period) if moved_on else math.inf

    def update(self, signing: bool = False) -> None:
        """Call it for every frame. While the learner is `signing`, they see themselves."""
        for event in self._window.inputs():
            self._closed |= event.kind == "close"
            self.finished |= self._closed or event.value in ("q", "escape")
            self._playback.press(event.value)
            if event.value in ("right", "return"):
                if not self.between_signs and self._coach.round.target:
                    self._coach.round.skip()
                self._show_target()
        if (elapsed := self._clock() - self._drawn_at) < 0.7 * INTERVAL:
            return
        self._drawn_at += elapsed
        self._playback.advance(elapsed)
        self._seconds_left -= 0 if self._playback.paused else elapsed
        if self._seconds_left <= 0 or (signing and self.between_signs):
            self._show_target()
        draw_practice_screen(self._window.canvas(), self._view(signing))
        self._window.flip()

    def conclude(self) -> None:
        """Let the last replay end, and then show the summary, unless the window was closed."""
        while self.between_signs and not self.finished:
            self.update()
            time.sleep(INTERVAL / 2)
        until = self._clock() + self._config.summary_shown
        while not self._closed and self._clock() < until and not self._window.inputs():
            draw_summary(self._window.canvas(), self._coach.round.results())
            self._window.flip()
            time.sleep(3 * INTERVAL)

    def _show_target(self) -> None:
        self._review: Review | None = None
        self._seconds_left = math.inf
        if sign := self._coach.round.target:
            poses = self._coach.model.demonstration(sign)
            self._sign, self._figures = (
                sign,
                Figures.of(poses.mirrored() if self._coach.left_handed else poses),
            )
            self._playback.restart(float(poses.time[-1]))

    def _view(self, signing: bool) -> PracticeView:
        session, review, figures = self._session, self._review, self._figures
        if review is None:
            headline, advice = WATCHING if signing else WAITING
        elif review.verdict.passed:
            headline, advice = Notice("Passed", "good"), [Advice("", "That matches the model")]
        else:
            headline, advice = WATCHING[0] if signing else Notice("Not yet", "warning"), review.advice
        hint = Notice("Waiting for the camera…", "warning") if session.no_picture else session.feedback.hint
        if review and not self.between_signs and not signing and not (hint and hint.tone == "warning"):
            hint = Notice("Try again when you are ready")
        elif hint and hint.tone != "warning":
            hint = None
        left = self._coach.round.left
        return PracticeView(
            self._sign,
            f"{self._playback.status}     {counted(left, 'sign')} to go" if left else self._playback.status,
            figures._replace(attempt=None) if signing else figures,
            self._playback.progress,
            headline,
            advice,
            session.image,
            session.landmarks,
            session.notices.current or hint,
        )
