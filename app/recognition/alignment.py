"""Forced alignment: the times of signs whose order is known."""

from collections.abc import Sequence

from ...features.errors import SigntrellisError
from ...features.hand_features import extract_features
from ...features.normalise import Normaliser
from ...features.recording import Recording
from ...hmm.errors import ImpossibleSequenceError
from ...hmm.inference import viterbi
from ...hmm.network import word_segments
from ...hmm.word_graph import WordGraph
from ..types import Detection, Hand
from .config import DEFAULT_DECODING, DecoderConfig, check_settings
from .decoding_graph import network_of, score_hypotheses, stream_columns
from .handedness import mirror_prior
from .model import Model
from .observations import any_raised, trimmed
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
    network, mirror = (
        network_of(model, WordGraph.sequence(signs), config),
        mirror_prior(model, hand, config.mirror),
    )
    tracks = Normaliser().push(recording.time, recording.hands, recording.face)
    rows = extract_features(tracks)
    try:
        if any_raised(rows).sum() < len(signs):
            raise ImpossibleSequenceError
        steps = zip(score_hypotheses(model, rows, mirror), any_raised(rows), strict=True)
        path = viterbi(
            [stream_columns(scores, mirror, not shown, config) for scores, shown in steps], network.topology
        ).path
    except ImpossibleSequenceError as error:
        raise SigntrellisError(
            f"Hands are raised too briefly for {len(signs)} signs. Check the transcript."
        ) from error
    found = []
    for sign, first, last in word_segments(network, path):
        own = trimmed(rows[first : last + 1])
        confidence = rescore(model, own, mirror, including=sign).probabilities[sign] if len(own) else 0.0
        found.append(
            Detection(
                sign,
                float(tracks.time[first]),
                float(tracks.time[last]),
                confidence,
                float(recording.time[-1]),
            )
        )
    return found
