"""Isolated recognition: naming the one sign in a clip."""

from ...features.errors import SigntrellisError
from ...features.normalise import RATE
from ...features.recording import Recording
from ..types import Classification, Hand
from .config import DEFAULT_DECODING, DecoderConfig, check_settings
from .handedness import mirror_prior
from .model import Model
from .observations import any_raised, embedded, observe, trimmed
from .rescoring import is_accepted, rescore

MAX_CLIP_SECONDS = 60


def classify_recording(
    model: Model,
    recording: Recording,
    *,
    hand: Hand = "auto",
    sensitivity: float = 0.5,
    top: int = 5,
    config: DecoderConfig = DEFAULT_DECODING,
) -> Classification:
    """The sign in a recording, with the `top` likeliest candidates. With no hand raised, there are none."""
    check_settings(hand, sensitivity)
    rows = trimmed(observe(recording))
    if len(rows) > MAX_CLIP_SECONDS * RATE:
        rows = rows[any_raised(rows)]
    if len(rows) > MAX_CLIP_SECONDS * RATE:
        raise SigntrellisError(
            f"Hands are raised for more than {MAX_CLIP_SECONDS} s, too long for one sign. Use `transcribe`."
        )
    if not len(rows):
        return Classification(None, [])
    mirror = mirror_prior(model, hand, config.mirror)
    rows = embedded(mirror.hypotheses(rows), model.vocabulary.encoder)
    ranked = rescore(model, rows, mirror, at_least=top).ranked()
    return Classification(ranked[0].sign if is_accepted(ranked[0], sensitivity) else None, ranked[:top])
