"""N-best rescoring, and the one decision to report a sign or not. Clips, streams and grammars all use it.

A log-linear model turns the features of a segment into a probability for each likely sign and for no sign, as
in a segmental conditional random field (Zweig and Nguyen, 2009). `pretraining/` calibrates its weights.
"""

from typing import NamedTuple

import numpy as np

from ..types import BACKGROUND, Candidate
from .adaptation import with_handicaps
from .handedness import MirrorPosterior, forbidden_readings, hand_dominance
from .model import Model
from .observations import embedded, has_idle_hand, nearness_of_hands, without_second_hand
from .segment_features import played_forwards, score_segment, segment_features


class SegmentPosterior(NamedTuple):
    probabilities: dict[str, float]
    """Of the likeliest signs. The rest is "no sign"."""
    mirror_evidence: float
    """The segment's log-likelihood ratio for the mirror."""
    names: list[str]
    """The sign of each entry of the N-best list. A sign may be there both as seen and mirrored."""
    features: np.ndarray
    """(len(names) + 1, len(FEATURES)); the last row is for "no sign"."""

    def ranked(self) -> list[Candidate]:
        return [Candidate(*pair) for pair in sorted(self.probabilities.items(), key=lambda pair: -pair[1])]


def is_accepted(best: Candidate, sensitivity: float) -> bool:
    """Whether to report a sign: at a sensitivity of 0.5, if it is likelier than not."""
    return sensitivity > 0 and best.probability >= 1 - sensitivity


def rescore(
    model: Model,
    rows: np.ndarray,
    mirror: MirrorPosterior,
    *,
    at_least: int = 0,
    including: str | None = None,
    after: str | None = None,
    fidgeting: float = 0.0,
) -> SegmentPosterior:
    """The posterior of a segment's `embedded` (steps, hypotheses, features) rows, summed over the hypotheses.

    The model's N best chains are rescored, or `at_least` that many, and the sign `including` if given.
    `after` is a sign that ended just as this segment began, and whose return stroke this may be.
    `fidgeting` is how much a stream's hands were lately raised without signing; below 0 just after a sign.
    """
    vocabulary, wanted = model.vocabulary, [model.chain(it) for it in (including, after) if it is not None]
    # Each mirror hypothesis whose second hand looks idle gives one more, without that hand.
    ways = list(range(rows.shape[1]))
    if idle := [way for way in ways if has_idle_hand(rows[:, way], vocabulary.config)]:
        rows = np.concatenate(
            [rows, embedded(without_second_hand(rows[:, idle]), vocabulary.encoder)], axis=1
        )
    # A still hand that the other comes near may be part of the sign.
    doubts = [0] * len(ways) + [nearness_of_hands(rows[:, way], vocabulary.config) for way in idle]
    readings = np.c_[mirror.log_probabilities[ways + idle], doubts]
    scores = score_segment(vocabulary, rows, at_least, wanted)
    forbidden = forbidden_readings(model, len(ways))[ways + idle][:, scores.chains]
    ranking = np.where(forbidden, -np.inf, scores.fits + readings[:, :1])

    # The N best pairs of a hypothesis and a chain, and the best reading of each sign that must be listed.
    best = np.argsort(-ranking, axis=None)[: min(vocabulary.config.n_best, (~forbidden).sum())]
    places = np.argsort(-ranking.max(axis=0))
    places = np.r_[
        places[vocabulary.is_sign[scores.chains[places]]][: max(at_least, 1)],
        scores.chains.searchsorted(wanted),
    ]
    listed = np.ravel_multi_index((ranking.argmax(axis=0)[places], places), ranking.shape)
    entries = np.unravel_index(np.union1d(best, listed), ranking.shape)

    features = segment_features(vocabulary, scores, entries, readings, fidgeting)
    logits, names = features @ model.weights, [vocabulary.names[chain] for chain in scores.chains[entries[1]]]
    probabilities = np.exp(logits - np.logaddexp.reduce(logits))[:-1]
    probabilities *= played_forwards(features, np.array([name == after for name in names]), vocabulary.config)
    found: dict[str, float] = {}
    for name, probability in zip(names, probabilities.tolist(), strict=True):
        if name != BACKGROUND:
            found[name] = found.get(name, 0.0) + probability
    gain = float(scores.fits[ways[-1]].max() - scores.fits[0].max())
    return SegmentPosterior(
        with_handicaps(found, vocabulary),
        mirror.log_likelihood_ratio(gain, hand_dominance(rows[:, 0])),
        names,
        features,
    )
