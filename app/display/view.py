"""What the live window shows at one moment, with nothing of how it is drawn."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np

from ...features.recording import Landmarks
from ..types import Belief, Detection

Tone = Literal["plain", "good", "warning", "recording"]


class Notice(NamedTuple):
    text: str
    tone: Tone = "plain"


class LessonView(NamedTuple):
    sign: str
    taken: int
    takes: int
    instruction: Notice
    countdown: int | None


class Question(NamedTuple):
    """A request for a sign's name."""

    title: str
    hint: str
    typed: str = ""


@dataclass
class View:
    title: str = "signtrellis"
    subtitle: str = ""
    image: np.ndarray | None = None
    """BGR, not mirrored. Without one, a figure is drawn."""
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
