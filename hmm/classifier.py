"""A scikit-learn classifier for sequences of different lengths."""

from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass
from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import softmax
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted

from .baum_welch import baum_welch
from .emissions.gaussian import DEFAULT_PRIOR, Covariance, Gaussians, Prior
from .estimators import even_columns
from .inference import forward
from .network import build_network
from .topology import Topology
from .training_set import TrainingSet, checked_names
from .word_graph import WordGraph


@dataclass(repr=False, eq=False)
class SequenceClassifier(ClassifierMixin, BaseEstimator):
    """A left-to-right Gaussian HMM for each class. `X` is a list of (frames, features) arrays.

    A "shared" covariance is shared by all states of all classes, which suits few examples. A sequence
    with fewer frames than `n_states` is stretched. `Gaussians` and `baum_welch` describe the options.
    Data frames must all have the columns of the ones given to `fit`, in the same order.
    """

    n_states: int = 8
    _: KW_ONLY
    skips: int = 1
    covariance: Covariance = "shared"
    n_components: int = 1
    streams: Sequence[int] | None = None
    prior: Prior = DEFAULT_PRIOR
    max_iterations: int = 20
    tolerance: float | None = 1e-3
    random_state: int | None = 0

    def fit(self, X: Sequence[ArrayLike], y: ArrayLike) -> Self:
        """Train on sequences with their (sequences,) labels."""
        check_classification_targets(y)
        self._names = checked_names(X)
        self.classes_, labels, counts = np.unique(np.asarray(y), return_inverse=True, return_counts=True)
        self.class_log_prior_ = np.log(counts / counts.sum())
        chain = Topology.left_to_right(self.n_states, self.skips)
        units = {str(n): chain.replace(columns=chain.columns + n * self.n_states) for n in range(len(counts))}
        data = TrainingSet(self._stretched(X), [[str(label)] for label in labels], units)
        columns = np.empty(len(data.observations), int)
        for span, label in zip(data.spans, labels, strict=True):
            columns[span] = even_columns(units[str(label)], span.stop - span.start)
        emission = Gaussians.flat(
            data.observations,
            len(units) * self.n_states,
            covariance=self.covariance,
            n_components=self.n_components,
            streams=self.streams,
            prior=self.prior,
        ).fitted(data.observations, columns, random_state=self.random_state)
        trained = baum_welch(data, emission, max_iterations=self.max_iterations, tolerance=self.tolerance)
        self.emission_, self.report_ = trained.emission, trained.report
        self.network_ = build_network(WordGraph.side_by_side(units), trained.units)
        self.n_features_in_ = emission.n_features
        return self

    def log_likelihoods(self, X: Sequence[ArrayLike]) -> np.ndarray:
        """(sequences, classes) log p(sequence | class)."""
        check_is_fitted(self)
        checked_names(X, self._names)
        passes = (forward(self.emission_.score(each), self.network_.topology) for each in self._stretched(X))
        return np.reshape(
            [each.final[0, self.network_.exits[1:]] for each in passes], (-1, len(self.classes_))
        )

    def predict_proba(self, X: Sequence[ArrayLike]) -> np.ndarray:
        """The (sequences, classes) posteriors. Like any HMM's, they are overconfident."""
        return softmax(self.log_likelihoods(X) + self.class_log_prior_, axis=1)

    def predict(self, X: Sequence[ArrayLike]) -> np.ndarray:
        """The (sequences,) most probable classes."""
        best = self.predict_proba(X).argmax(axis=1)
        return self.classes_[best]

    def _stretched(self, X: Sequence[ArrayLike]) -> list[np.ndarray]:
        sequences = [np.asarray(sequence, float) for sequence in X]
        for index, sequence in enumerate(sequences):
            if sequence.ndim != 2 or not len(sequence):
                raise ValueError(
                    f"sequence {index} has shape {sequence.shape}; it must be (frames, features)"
                )
            if len(sequence) < self.n_states:
                sequences[index] = sequence[np.arange(self.n_states) * len(sequence) // self.n_states]
        return sequences
