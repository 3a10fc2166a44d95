"""Forced alignment: the times of signs whose order is known."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ...features.errors import SigntrellisError
from ...features.hand_features import extract_features
from ...features.normalise import Normaliser
from ...features.recording import Recording
from ...hmm.beam import Beam, BeamSearch, Scorer
from ...hmm.errors import ImpossibleSequenceError
from ...hmm.network import word_segments
from ...hmm.word_graph import WordGraph
from ..types import Detection, Hand
from .config import DEFAULT_DECODING, DecoderConfig, check_settings
from .decoding_graph import network_of, score_hypotheses, stream_columns
from .handedness import MirrorPosterior, mirror_prior
from .model import Model
from .observations import any_raised, embedded, trimmed
from .rescoring import rescore


def align_recording(
    model: Model,
    recording: Recording,
    signs: Sequence[str],
    *,
    hand: Hand = "auto",
    config: DecoderConfig = DEFAULT_DECODING,
) -> list[Detection]:
    """The times of signs that are known to be in the recording, in this order."""
    check_settings(hand)
    # Every path has the same signs, so a penalty for each would only hold the beam back.
    network = network_of(model, WordGraph.sequence(signs), replace(config, insertion_penalty=0.0))
    mirror = mirror_prior(model, hand, config.mirror)
    tracks = Normaliser().push(recording.time, recording.hands, recording.face)
    rows = embedded(mirror.hypotheses(extract_features(tracks)), model.vocabulary.encoder)
    try:
        if any_raised(rows).sum() < len(signs):
            raise ImpossibleSequenceError
        search = BeamSearch(network, slice(0, len(rows)), Beam(width=config.alignment_width))
        path = search.viterbi(_scorer(model, rows, mirror, config))
    except ImpossibleSequenceError as error:
        raise SigntrellisError(
            f"Hands are raised too briefly for {len(signs)} signs. Check the transcript."
        ) from error
    found = []
    for sign, first, last in word_segments(network, path):
        own = trimmed(rows[first : last + 1])
        confidence = rescore(model, own, mirror, including=sign).probabilities[sign] if len(own) else 0.0
        start, end = tracks.time[[first, last]].tolist()
        found.append(Detection(sign, start, end, confidence, float(recording.time[-1])))
    return found


def _scorer(model: Model, rows: np.ndarray, mirror: MirrorPosterior, config: DecoderConfig) -> Scorer:
    """Scores only the signs that the beam holds. The last three columns are always the filler's."""
    resting, n_states = ~any_raised(rows), model.vocabulary.bounds[-1]

    def columns_of(steps: slice, states: np.ndarray) -> np.ndarray:
        scores = zip(score_hypotheses(model, rows[steps], states), resting[steps], strict=True)
        return np.array([stream_columns(step, mirror, rests, config) for step, rests in scores])

    # The threshold model must not depend on where the beam is, so it follows a fixed sample of the states.
    sample = np.r_[0 : n_states : 1 + n_states // config.alignment_threshold_states, n_states]
    threshold = np.empty(len(rows))
    for first in range(0, len(rows), Beam.block):
        steps = slice(first, first + Beam.block)
        threshold[steps] = columns_of(steps, sample)[:, -1]

    def score(steps: slice, columns: np.ndarray) -> np.ndarray:
        scores = columns_of(steps, columns[:-2])
        scores[:, -1] = threshold[steps]
        return scores

    return score
