"""The tuned numbers of acting on signs. The command's help reads them, so this imports nothing heavy."""

from dataclasses import dataclass


@dataclass(frozen=True)
class ActionConfig:
    certainty: float = 0.85  # the least probability at which a sign acts; see benchmarks/acting.py
    sign_lapse: float = 60.0  # seconds without an action, after which arming by a sign lapses
    key_lapse: float = 600.0  # the same for the window's key, which is out of reach during a talk
    silence: float = 1.5  # seconds between two frames, beyond which the pictures count as having stopped


ACTION_CONFIG = ActionConfig()
