"""A trained vocabulary, and its file."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Self

import numpy as np

from ...features.errors import SigntrellisError
from ...features.recording import Recording
from ...hmm.emissions.statistics import Pooled
from ..types import BACKGROUND, STARTERS, TAUGHT_MODEL
from .chains import MOST_STATES
from .model_file import LARGEST_MEAN, Contents, read_moments, write_contents
from .observations import LAYOUT
from .poses import mean_poses
from .prior import MODELS
from .rescoring import CUES
from .sign_models import Vocabulary

_STATISTICS = ("frames", "visits", "seen", "means", "within", "drift")


@dataclass(frozen=True, eq=False, repr=False)
class Model:
    """Everything needed to recognise a vocabulary's signs, and to add to it later."""

    vocabulary: Vocabulary
    weights: np.ndarray
    """Of the cues in `evidence.CUES`."""
    left_handed: bool
    """Whether the training pictures looked left-handed, which recognition then expects."""
    mirrors: bool
    """False if two signs are each other's mirror image, so that recognition must not try the mirror."""
    sentences: tuple[tuple[str, ...], ...]
    """The training transcripts of more than one sign."""
    credit: str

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
        if sign not in self.vocabulary.chain_of_sign:
            raise SigntrellisError(f"The model has no sign '{sign}'. `signtrellis show` lists its signs.")
        return self.vocabulary.chain_of_sign[sign]

    def mean_poses(self, sign: str) -> Recording:
        """The sign as a right-handed signer would make it, from its states' means."""
        return mean_poses(self.vocabulary, self.chain(sign))

    def renamed(self, old: str, new: str) -> Self:
        names = list(self.vocabulary.names)
        if not new or new == BACKGROUND or (new in names and new != old):
            raise SigntrellisError(f"The name '{new}' is empty or taken. Choose another.")
        names[self.chain(old)] = new
        sentences = tuple(tuple(new if sign == old else sign for sign in signs) for signs in self.sentences)
        return replace(self, vocabulary=replace(self.vocabulary, names=tuple(names)), sentences=sentences)

    def without(self, sign: str) -> Self:
        kept = np.delete(np.arange(len(self.vocabulary.names)), self.chain(sign))
        if len(self.signs) == 1:
            raise SigntrellisError(f"'{sign}' is the model's only sign. Teach another first.")
        sentences = tuple(signs for signs in self.sentences if sign not in signs)
        return replace(self, vocabulary=self.vocabulary.only(kept), sentences=sentences)

    def save(self, path: str | Path) -> None:
        vocabulary = self.vocabulary
        header = {name: getattr(self, name) for name in ("left_handed", "mirrors", "sentences", "credit")}
        arrays = {"lengths": vocabulary.lengths, "examples": vocabulary.examples, "weights": self.weights}
        arrays |= {name: getattr(vocabulary.statistics, name) for name in _STATISTICS}
        if vocabulary.prior is not None:
            arrays |= {f"prior_{name}": values for name, values in vocabulary.prior._asdict().items()}
        write_contents(path, "model", {"names": vocabulary.names, **header}, arrays)


def model_path(name_or_path: str | Path) -> Path:
    """The file of a model, of the model in a folder of takes, or of a starter."""
    path = Path(name_or_path)
    if (path / TAUGHT_MODEL).is_file():
        return path / TAUGHT_MODEL
    if str(name_or_path) in STARTERS and not path.is_file():
        return MODELS / f"{name_or_path}.model"
    if not path.is_file():
        raise SigntrellisError(
            f"{path}: there is no such model. Give a file from `train`, or one of {', '.join(STARTERS)}."
        )
    return path


def load_model(name_or_path: str | Path) -> Model:
    contents = Contents(model_path(name_or_path), "model")
    vocabulary, sentences = _read_vocabulary(contents), contents.field("sentences", list)
    signs = vocabulary.chain_of_sign
    if not all(
        isinstance(it, list) and all(isinstance(w, str) and w in signs for w in it) for it in sentences
    ):
        contents.refuse("sentences")
    return Model(
        vocabulary,
        contents.array("weights", (len(CUES),), -1e3, 1e3),
        left_handed=contents.field("left_handed", bool),
        mirrors=contents.field("mirrors", bool),
        sentences=tuple(map(tuple, sentences)),
        credit=contents.text("credit"),
    )


def _read_vocabulary(contents: Contents) -> Vocabulary:
    names = contents.field("names", list)
    signs = [name for name in names if name != BACKGROUND]
    if not signs or not all(isinstance(sign, str) and sign for sign in signs) or len(set(signs)) < len(signs):
        contents.refuse("names")
    lengths = contents.array("lengths", (len(names),), 1, MOST_STATES).astype(int)
    states, width = int(lengths.sum()), LAYOUT.width
    statistics = Pooled(
        LAYOUT,
        contents.array("frames", (states,), 0),
        contents.array("visits", (states,), 0),
        contents.array("seen", (states, len(LAYOUT.streams)), 0),
        contents.array("means", (states, width), -LARGEST_MEAN, LARGEST_MEAN),
        contents.array("within", (width, width)),
        contents.array("drift", (width, width)),
    )
    examples = contents.array("examples", (len(names),), 0).astype(int)
    prior = read_moments(contents) if "prior_centre" in contents.arrays else None
    vocabulary = Vocabulary(tuple(names), lengths, examples, statistics, prior)
    try:
        with np.errstate(all="raise", under="ignore"):
            _ = vocabulary.emission.streams
    except (np.linalg.LinAlgError, FloatingPointError):
        contents.refuse("within")
    return vocabulary
