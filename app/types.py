"""What goes into training and what comes out of recognition."""

from typing import TYPE_CHECKING, Literal, NamedTuple

if TYPE_CHECKING:  # The command imports this module before it has set NumPy's threads.
    from ..features.recording import Recording

BACKGROUND = "_background"
"""The label of footage in which nobody signs."""

STARTERS = ("asl", "asl300", "asl2000", "alphabet", "isl", "dgs")
DEFAULT_STARTER = "asl"
DEFAULT_FOLDER = "my-signs"
TAUGHT_MODEL = "taught.model"
"""The model's name inside a folder of takes."""
DEFAULT_FOLDS = 5
DEFAULT_HITS = 20
MOST_CANDIDATES = 1000
"""That one classification may list."""

Hand = Literal["auto", "right", "left"]


class Example(NamedTuple):
    """A labelled recording: one sign, a sentence of several, or `(BACKGROUND,)`."""

    recording: "Recording"
    signs: tuple[str, ...]
    signer: str | None = None
    name: str = ""
    """How messages refer to it, usually its path."""


class Candidate(NamedTuple):
    sign: str
    probability: float


class Classification(NamedTuple):
    sign: str | None
    """None if the clip was rejected."""
    candidates: list[Candidate]
    """Best first. The probabilities sum to at most 1; the rest is "no sign". Empty if no hand was raised."""


class Detection(NamedTuple):
    """A sign in a stream. Times are in seconds."""

    sign: str
    start: float
    end: float
    confidence: float
    emitted: float
    """Stream time when it was reported."""


class Belief(NamedTuple):
    """What the forward filter believes is being signed right now."""

    leading: list[Candidate]
    """Best first; the rest of the probability is "no sign"."""
    state: float
    """Expected position in the best sign's chain, from 0 to `states - 1`."""
    states: int
