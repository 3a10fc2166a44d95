"""What the live window shows at one moment, with nothing of how it is drawn."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ...features.recording import Landmarks
from ..messages import LessonView, Notice
from ..types import Belief, Detection
from .figure import Framing


class Question(NamedTuple):
    """A request for a sign's name."""

    title: str
    hint: str
    typed: str = ""


class View(NamedTuple):
    subtitle: str = ""
    image: np.ndarray | None = None
    """BGR, not mirrored. Without one, a figure is drawn in `framing`."""
    framing: Framing = Framing()
    landmarks: Landmarks | None = None
    belief: Belief | None = None
    captions: Sequence[Detection] = ()
    history: Sequence[Detection] = ()
    notice: Notice | None = None
    lesson: LessonView | None = None
    question: Question | None = None
    keys: Sequence[tuple[str, str]] = ()
    status: str = ""
    frame_rate: float | None = None
