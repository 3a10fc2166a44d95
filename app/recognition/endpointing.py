"""Endpointing: deciding that a segment of a stream is final, before Viterbi's paths have merged."""

import numpy as np

from .config import DecoderConfig


class Endpointer:
    """Counts the steps for which the hands have rested, or have been raised and still."""

    def __init__(self, config: DecoderConfig, has_grammar: bool) -> None:
        self._config, self._idle = config, config.grammar_idle if has_grammar else config.idle
        self.resting = self._still = 0

    def push(self, raised: bool, speed: float) -> None:
        """Count a step. `speed` is the faster hand's, in face widths a step."""
        self.resting = 0 if raised else self.resting + 1
        self._still = self._still + 1 if raised and speed < self._config.still_speed else 0

    @property
    def idle(self) -> bool:
        return self.resting > self._idle

    def final_before(self, now: int, sign_ends: np.ndarray, in_sign: bool) -> int | None:
        """The step before which the best path is final, if it left a sign long enough ago or holds one.

        `sign_ends` are the steps at which that path left a sign; `in_sign` says whether it is in one `now`.
        """
        config = self._config
        ends = sign_ends[sign_ends <= now - (config.wait_at_rest if self.resting else config.wait_raised)]
        if len(ends):
            return int(ends[-1])
        return now if in_sign and self._still and self._still % config.hold == 0 else None
