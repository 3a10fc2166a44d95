"""The recogniser as a scikit-learn classifier."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import Tags
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, column_or_1d

from ..features.errors import ArgumentError
from ..features.recording import Recording
from ..features.tracker.subject import ANYONE
from .api import classify, train
from .arguments import Source, recordings_of
from .datasets import normalise_sign
from .recognition.config import check_settings
from .types import BACKGROUND, Hand

# Only the likeliest signs are scored. The others share this, so that a log loss stays finite.
_UNLISTED = 1e-6


@dataclass(repr=False, eq=False, kw_only=True)
class SignClassifier(ClassifierMixin, BaseEstimator):
    """`fit` is `train`, and `predict` is the best candidate of `classify`. `X` is a list of clips.

    A clip is a path or a `Recording`. Nothing is rejected, unless one of the classes is "_background".
    """

    encoder: bool = True
    hand: Hand = "auto"

    def fit(self, X: Iterable[Source], y: ArrayLike) -> Self:
        """Learn the (clips,) labels. The trained `Model` is `model_`."""
        check_settings(self.hand)
        recordings, labels = _recordings(X), column_or_1d(y, warn=True)
        check_classification_targets(labels)
        if len(recordings) != len(labels):
            raise ArgumentError(
                f"X has {len(recordings)} clips and y has {len(labels)} labels. Give one for each."
            )
        classes, numbers = np.unique(labels, return_inverse=True)
        signs = [normalise_sign(str(label)) for label in classes]
        if len(set(signs)) < len(signs):
            raise ArgumentError("Two labels differ only in their spaces or Unicode form. Spell them alike.")
        clips = {
            sign: [recordings[it] for it in np.flatnonzero(numbers == n)] for n, sign in enumerate(signs)
        }
        self.model_ = train(clips, encoder=self.encoder)
        self.classes_, self._columns = classes, {sign: column for column, sign in enumerate(signs)}
        return self

    def predict_proba(self, X: Iterable[Source]) -> np.ndarray:
        """(clips, classes), given that each clip is one of the classes. With no raised hand, all tie."""
        check_is_fitted(self)
        recordings = _recordings(X)
        shares = np.zeros((len(recordings), len(self.classes_)))
        for own, recording in zip(shares, recordings, strict=True):
            for sign, probability in classify(recording, self.model_, hand=self.hand).candidates:
                own[self._columns[sign]] = probability
            if BACKGROUND in self._columns:
                own[self._columns[BACKGROUND]] = max(1 - own.sum(), 0)
            own += _UNLISTED * (own.max() or 1)
        return shares / shares.sum(axis=1, keepdims=True)

    def predict(self, X: Iterable[Source]) -> np.ndarray:
        """The (clips,) likeliest classes."""
        best = self.predict_proba(X).argmax(axis=1)
        return self.classes_[best]

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.two_d_array, tags.input_tags.one_d_array, tags.input_tags.string = False, True, True
        return tags


def _recordings(clips: Any) -> list[Recording]:
    if isinstance(clips, Source):
        raise ArgumentError("X must be a list of clips. For one clip, write [clip].")
    # A table's single column of paths will do.
    return list(recordings_of(np.ravel(clips) if getattr(clips, "shape", ())[1:] == (1,) else clips, ANYONE))
