"""The tuned numbers of practice. What a good attempt looks like is learned: see pretraining/practice.py."""

from dataclasses import dataclass


@dataclass(frozen=True)
class PracticeConfig:
    # Comparing. Lengths are in hand sizes, from the wrist to the middle knuckle.
    on_the_way: float = 0.4  # how far below the sign a hand is still coming up, or already going down
    least_shown: float = 0.15  # of the poses, for a hand to be compared
    two_handed: float = 0.4  # of a demonstration's poses that show both hands, for a hand to be missed
    anywhere: float = 0.9  # face widths; a sign whose clips scatter by more has no one place
    swap_cost: float = 0.25  # for reading a lone hand as the other one, as trackers confuse them
    mirror_cost: float = 0.15  # for reading a signer as leading with the hand that moves less
    hands_cost: float = 0.2  # for a variant with another number of hands
    rare_cost: float = 0.05  # for each variant that is commoner than the one compared with
    # Judging.
    sure_fault: float = 0.5  # the probability from which a part is named
    likely_fault: float = 0.15  # the same for the worst part of an attempt that did not pass
    # Advising.
    finger_change: float = 0.3  # in a fingertip's reach, for that finger to be named
    spread_change: float = 0.25  # in the gaps between fingertips, for them to be named
    clear_direction: float = 0.7  # the cosine from which a hand points up, forwards and so on
    reversed: float = 0.9  # of the misfit forwards; a movement that misfits less backwards is reversed
    too_still: float = 0.5  # of the sign's travel
    too_large: float = 2.0
    # A round.
    signs: int = 8  # picked when none is named
    tries: int = 3  # at one sign before the next comes
    returns: int = 2  # times that a missed sign comes round again
    rest: float = 0.7  # seconds with the hands down that end an attempt
    pass_shown: float = 3.5  # seconds for which a pass is replayed before the next sign comes
    miss_shown: float = 8.0  # the same for the last miss
    summary_shown: float = 15.0  # seconds, if no key is pressed; the terminal has it too


PRACTICE_CONFIG = PracticeConfig()
