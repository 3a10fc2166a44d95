"""Reviewing takes: those of one sign play side by side, and any one can be removed."""

import time
from pathlib import Path

from ...features.errors import SigntrellisError
from ..display import theme
from ..display.canvas import Box
from ..display.gallery import SIDE_BY_SIDE, Gallery, Player, draw_gallery
from ..display.widgets import FOOTER, MARGIN, draw_keys
from ..display.window import Window
from ..messages import Notice, counted, quoted
from ..teaching.checkup import ReviewedTake, reviewed_takes
from ..teaching.teacher import Teacher

WINDOW_SIZE = (1116, 560)
RATE = 25


class Review:
    """Starts at `sign`, or else at the folder's first, with the take `at` or an odd one selected."""

    def __init__(self, teacher: Teacher, sign: str | None = None, at: Path | None = None) -> None:
        self._teacher = teacher
        self._signs = sorted(teacher.folder.takes())
        if not self._signs:
            raise SigntrellisError(f"{teacher.folder.path}: holds no takes to review. Teach a sign first.")
        self._takes: list[ReviewedTake] = []
        self._players: list[Player] = []
        self._selected, self._opened_at = 0, 0.0
        self.sign = sign if sign in self._signs else self._signs[0]
        self._load(at)

    @property
    def keys(self) -> list[tuple[str, str]]:
        keys = [("← →", "Take"), ("↑ ↓", "Sign"), ("Delete", "Remove")]
        return [*keys, ("U", "Bring it back")] if self._teacher.removed else keys

    def press(self, key: str) -> bool:
        """Returns whether it is one of the review's keys."""
        if key in ("left", "right"):
            self._selected = (self._selected + (1 if key == "right" else -1)) % max(len(self._takes), 1)
        elif key in ("up", "down"):
            place = self._signs.index(self.sign) + (1 if key == "down" else -1)
            self.sign = self._signs[place % len(self._signs)]
            self._load()
        elif key in ("delete", "backspace"):  # A Mac's key of that name is Backspace.
            if self.remove():
                selected = self._selected
                self._load()
                self._selected = max(min(selected, len(self._takes) - 1), 0)
        elif key == "u":
            if back := self._teacher.bring_back():
                self.sign, path = back
                self._signs = sorted({*self._signs, self.sign})
                self._load(path)
        else:
            return False
        return True

    def remove(self) -> bool:
        """Put the selected take aside. Returns whether there was one."""
        if self._takes:
            self._teacher.remove(self.sign, self._takes[self._selected].path)
        return bool(self._takes)

    def gallery(self) -> Gallery:
        first = self._selected - self._selected % SIDE_BY_SIDE
        title = f"{quoted(self.sign)} has {counted(len(self._takes), 'take')}"
        if self._takes and (take := self._takes[self._selected]).odd:
            title = take.doubt
        aside = f"sign {self._signs.index(self.sign) + 1} of {len(self._signs)}"
        players = self._players[first : first + SIDE_BY_SIDE]
        return Gallery(title, aside, players, time.monotonic() - self._opened_at, self._selected - first)

    def _load(self, at: Path | None = None) -> None:
        takes = self._takes = reviewed_takes(self._teacher.folder, self.sign)
        self._players = [Player.of(f"Take {it.number}", _note_on(it), it.recording) for it in takes]
        wanted = (n for n, it in enumerate(takes) if (it.path == at if at else it.odd))
        self._selected, self._opened_at = next(wanted, 0), time.monotonic()


def _note_on(take: ReviewedTake) -> Notice:
    return Notice("unlike the others", "warning") if take.odd else Notice(f"{take.seconds:.1f} s")


def review_in_window(review: Review) -> None:
    """Run the review in a window of its own, which needs no camera."""
    with Window("signtrellis", WINDOW_SIZE, instead="Add --no-window to list the takes.") as window:
        while True:
            due = time.monotonic() + 1 / RATE
            for event in window.inputs():
                if event.kind == "close" or event.value in ("q", "escape"):
                    return
                review.press(event.value)
            canvas = window.canvas()
            canvas.surface.fill(theme.NIGHT)
            box = Box(MARGIN, MARGIN / 2, canvas.bounds.width - 2 * MARGIN, canvas.bounds.height - FOOTER - 8)
            draw_gallery(canvas, review.gallery(), box)
            draw_keys(canvas, [*review.keys, ("Q", "Quit")])
            window.flip()
            time.sleep(max(0.0, due - time.monotonic()))
