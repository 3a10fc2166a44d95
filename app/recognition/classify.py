"""Naming the one sign in a clip, or in a stretch of a stream."""

from typing import NamedTuple

import numpy as np

from ...features.errors import SigntrellisError
from ...features.normalise import RATE
from ...features.recording import Recording
from ..types import BACKGROUND, Candidate, Classification, Hand
from .calibration import probabilities
from .handedness import lean
from .model import Model
from .observations import any_raised, mirrored, observe, trimmed
from .rescoring import SHORTLIST, gather, score, shortlist

# The log odds that a signer is the way round that the training signers were.
USUAL_WAY = 1.5
# Log odds between the two ways for each nat a step by which one fits better.
WAY_SCALE = 0.4
# And for a clip in which one hand does all the work.
LEAN_SCALE = 2.0
LONGEST_CLIP = 60
"""Seconds with a hand raised."""


class SegmentPosterior(NamedTuple):
    probabilities: dict[str, float]
    """Of the likeliest signs. The rest is "no sign"."""
    mirror_evidence: float
    """How far this stretch moves the log odds that the signer is to be read in a mirror."""

    def ranked(self) -> list[Candidate]:
        return [Candidate(*pair) for pair in sorted(self.probabilities.items(), key=lambda pair: -pair[1])]

    @property
    def no_sign(self) -> float:
        return max(1 - sum(self.probabilities.values()), 1e-12)

    def doubting(self, factor: float) -> "SegmentPosterior":
        """The verdict if "no sign" is `factor` times as likely beforehand."""
        total = 1 + (factor - 1) * self.no_sign
        return self._replace(probabilities={sign: p / total for sign, p in self.probabilities.items()})

    def passes(self, sensitivity: float) -> bool:
        """At 0.5, whether the best sign is likelier than no sign."""
        best = max(self.probabilities.values(), default=None)
        return best is not None and best * sensitivity >= self.no_sign * (1 - sensitivity)


def mirror_odds(model: Model, hand: Hand) -> float:
    """The log odds, before seeing any sign, that the signer is to be read in a mirror."""
    if hand == "auto":
        return (USUAL_WAY if model.mirrors else np.inf) * (1 if model.left_handed else -1)
    if hand not in ("right", "left"):
        raise SigntrellisError(f"The hand is 'auto', 'right' or 'left', not {hand!r}.")
    return np.inf if hand == "left" else -np.inf


def checked_sensitivity(sensitivity: float) -> float:
    if not 0 <= sensitivity <= 1:
        raise SigntrellisError(f"The sensitivity runs from 0 to 1; {sensitivity} is outside that.")
    return sensitivity


def rescore(
    model: Model, rows: np.ndarray, odds: float, *, size: int = SHORTLIST, including: str | None = None
) -> SegmentPosterior:
    """Weigh a stretch both ways round, given the log `odds` of the mirror."""
    vocabulary = model.vocabulary
    if np.isinf(odds):
        ways, evidence = [(1.0, score(vocabulary, mirrored(rows) if odds > 0 else rows))], 0.0
    else:
        plain, mirror = score(vocabulary, rows), score(vocabulary, mirrored(rows))
        evidence = WAY_SCALE * float(mirror.fits.max() - plain.fits.max()) - LEAN_SCALE * lean(rows)
        share = (1 + np.tanh((odds + evidence) / 2)) / 2
        ways = [(1 - share, plain), (share, mirror)]
    found: dict[str, float] = {}
    for share, scored in ways:
        if share < 0.01:
            continue
        chains = shortlist(scored, size)
        # The best sign is always weighed, however many chains of background fit better.
        signs = np.fromiter(vocabulary.chain_of_sign.values(), int)
        wanted = signs[scored.fits[signs].argmax()] if including is None else model.chain(including)
        chains = np.union1d(chains, [wanted])
        shares = share * probabilities(gather(vocabulary, scored, chains), model.weights)
        for index, probability in zip(chains, shares[:-1].tolist(), strict=True):
            if (sign := vocabulary.names[index]) != BACKGROUND:
                found[sign] = found.get(sign, 0.0) + probability
    return SegmentPosterior(found, evidence)


def classify_recording(
    model: Model, recording: Recording, *, hand: Hand = "auto", sensitivity: float = 0.5, top: int = 5
) -> Classification:
    """The sign in a recording, with the `top` likeliest. With no hand raised, there are none."""
    sensitivity, odds = checked_sensitivity(sensitivity), mirror_odds(model, hand)
    observed = observe(recording)
    rows = trimmed(observed)
    if len(rows) > LONGEST_CLIP * RATE:
        rows = rows[any_raised(rows)]
    if len(rows) > LONGEST_CLIP * RATE:
        raise SigntrellisError(
            f"Hands are raised for more than {LONGEST_CLIP} s, too long for one sign. Use `transcribe`."
        )
    if not len(rows):
        return Classification(None, [])
    verdict = rescore(model, rows, odds, size=max(top, SHORTLIST))
    ranked = verdict.ranked()
    return Classification(ranked[0].sign if verdict.passes(sensitivity) else None, ranked[:top])
