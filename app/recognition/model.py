"""A trained model, and the prior that training starts from."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import NamedTuple, Self

import numpy as np

from ...features.errors import SigntrellisError
from ...features.recording import Recording
from ...hmm.emissions.lda import Moments
from ..types import BACKGROUND
from .demonstrations import signed_span
from .sign_models import SignModels, mean_poses


@dataclass(frozen=True, eq=False, repr=False)
class Model:
    """Everything needed to recognise a vocabulary's signs, and to add to it later."""

    vocabulary: SignModels
    weights: np.ndarray
    """(len(FEATURES),) of the features in `segment_features.FEATURES`."""
    left_handed: bool = False
    """Whether the training pictures looked left-handed, which recognition then expects."""
    sentences: tuple[tuple[str, ...], ...] = ()
    """The training transcripts of more than one sign."""
    credit: str = ""
    clips: Mapping[str, frozenset[str]] = field(default_factory=dict)
    """The signs that were learned from each clip, by its `clip_digest`. Release 0.1.0 recorded none."""

    @property
    def signs(self) -> tuple[str, ...]:
        return tuple(sorted(self.vocabulary.chain_of_sign))

    @property
    def examples(self) -> dict[str, int]:
        """How many examples each sign was trained on."""
        return {sign: int(self.vocabulary.examples[self.chain(sign)]) for sign in self.signs}

    def __repr__(self) -> str:
        return f"Model({len(self.signs)} signs)"

    def chain(self, sign: str) -> int:
        """The number of the sign's HMM in `vocabulary`."""
        if sign not in self.vocabulary.chain_of_sign:
            raise SigntrellisError(f"The model has no sign '{sign}'. `signtrellis show` lists its signs.")
        return self.vocabulary.chain_of_sign[sign]

    def learned_from(self, recording: Recording) -> frozenset[str]:
        """The signs, or BACKGROUND, that were trained on this recording."""
        return self.clips.get(clip_digest(recording), frozenset())

    def mean_poses(self, sign: str) -> Recording:
        """The sign as a right-handed signer would make it, from its states' means."""
        return mean_poses(self.vocabulary, self.chain(sign))

    def demonstration(self, sign: str) -> Recording:
        """The sign's commonest variant, right-handed. A model from release 0.1.0 has only `mean_poses`."""
        variants = self.vocabulary.demonstrations.of(self.chain(sign))
        if not variants:
            return self.mean_poses(sign)
        poses = self.vocabulary.demonstrations.recording(variants[0])
        return poses.between(*signed_span(poses)).from_start()

    def renamed(self, old: str, new: str) -> Self:
        """A copy in which the sign `old` is called `new`."""
        names = list(self.vocabulary.names)
        if not new or new == BACKGROUND or (new in names and new != old):
            raise SigntrellisError(f"The name '{new}' is empty or taken. Choose another.")
        names[self.chain(old)] = new
        sentences = tuple(tuple(new if sign == old else sign for sign in signs) for signs in self.sentences)
        clips = {digest: (it - {old}) | {new} if old in it else it for digest, it in self.clips.items()}
        vocabulary = replace(self.vocabulary, names=tuple(names))
        return replace(self, vocabulary=vocabulary, sentences=sentences, clips=clips)

    def without(self, sign: str) -> Self:
        """A copy that does not know the sign, and can learn it from the same clips again."""
        kept = np.delete(np.arange(len(self.vocabulary.names)), self.chain(sign))
        if len(self.signs) == 1:
            raise SigntrellisError(f"'{sign}' is the model's only sign. Teach another first.")
        sentences = tuple(signs for signs in self.sentences if sign not in signs)
        clips = {digest: left for digest, signs in self.clips.items() if (left := signs - {sign})}
        return replace(self, vocabulary=self.vocabulary.only(kept), sentences=sentences, clips=clips)

    def save(self, path: str | Path) -> None:
        """Write the model to one file, whole or not at all."""
        from .model_file import save_model

        save_model(self, path)


def clip_digest(recording: Recording) -> str:
    """Identifies a clip by its hand landmarks, whatever its file's name or clock."""
    return recording.fingerprint[:8].hex()


class TrainingPrior(NamedTuple):
    """What training knows before it sees an example: how hands vary."""

    moments: Moments
    credit: str
    """Whose data it was learned from. Every model trained with the prior carries this."""

    def save(self, path: str | Path) -> None:
        """Write the prior to a file that `train --prior` reads."""
        from .pretrained import save_prior

        save_prior(self, path)
