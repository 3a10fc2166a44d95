"""The tuned numbers of teaching."""

from dataclasses import dataclass


@dataclass(frozen=True)
class TakeConfig:
    """How takes are cut from a stream, and which are refused or questioned. Times are in seconds."""

    rest: float = 0.5
    """Hands that are down for this long end a take. A shorter gap is the tracker losing a hand."""
    hold: float = 1.2
    """A pose that is held for this long ends a take."""
    margin: float = 0.3
    """The rest that is kept on either side of a take."""
    shortest: float = 0.25
    longest: float = 8.0
    early: float = 1.0
    """A sign that begins this long before the countdown ends is kept whole."""
    lowering: float = 0.7
    """A hand that was up all along, and goes down this soon after the countdown, made no sign."""
    history: float = 20.0
    """How much of the stream is remembered."""
    countdown: float = 3.0
    pause: float = 2.0
    """The wait between takes while the hands stay up. Lowering them ends it."""
    background: float = 10.0
    """The length of a take of not signing."""

    takes: int = 3
    """The number of takes in a lesson."""
    least_seen: float = 0.5
    """The share of a take's frames that must show a hand."""
    smallest_hand: float = 0.018
    """In picture heights."""
    agreement: float = 0.6
    """A take is odd below this share of the likeness among the others. See benchmarks/odd_takes.py."""
    rest_depth: float = 3.6
    """In face widths below the nose. Less than in recognition: hands in a lap must not pass for a pose."""


TAKE_CONFIG = TakeConfig()
