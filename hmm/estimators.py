"""A single hidden Markov model with Gaussian emissions."""

from collections.abc import Sequence
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike

from . import inference
from .baum_welch import Report, baum_welch, reestimated
from .emissions.gaussian import DEFAULT_PRIOR, Covariance, Gaussians, Prior, RandomState, cluster
from .errors import ImpossibleSequenceError
from .topology import Topology, log_of
from .training_set import TrainingSet, checked_names

WORD = "model"


class Sample(NamedTuple):
    """(frames, features) observations and the (frames,) states that emitted them."""

    observations: np.ndarray
    states: np.ndarray


def even_columns(chain: Topology, n_frames: int) -> np.ndarray:
    """The (n_frames,) column of each frame if the chain's states share the frames equally."""
    return chain.columns[np.arange(n_frames) * chain.n_states // max(n_frames, 1)]


class GaussianHMM:
    """A topology and its emissions. A sequence is a (frames, features) array.

    Give `emission` to start from known parameters; otherwise the first `fit` makes one from the data
    and the other options, which `Gaussians` describes. Fitting again continues from the last fit.
    Data frames must all have the same columns, in the same order.
    """

    def __init__(
        self,
        topology: Topology,
        emission: Gaussians | None = None,
        *,
        covariance: Covariance = "diagonal",
        n_components: int = 1,
        streams: Sequence[int] | None = None,
        prior: Prior = DEFAULT_PRIOR,
        transition_prior: float = 1.0,
        random_state: RandomState = 0,
    ) -> None:
        if emission is not None and emission.n_columns < topology.n_columns:
            raise ValueError(f"the topology reads {topology.n_columns} columns, not {emission.n_columns}")
        self.topology, self._emission = topology, emission
        self.transition_prior, self.random_state = transition_prior, random_state
        self._options = {
            "covariance": covariance,
            "n_components": n_components,
            "streams": streams,
            "prior": prior,
        }
        self._names: list | None = None
        self.report: Report | None = None
        """How the last `fit` went, and why it stopped."""

    @property
    def emission(self) -> Gaussians:
        """The emissions, as given or as last fitted."""
        if self._emission is None:
            raise ValueError("the model has no emissions yet: fit it, or pass `emission`")
        return self._emission

    def fit(
        self, sequences: Sequence[ArrayLike], *, max_iterations: int = 50, tolerance: float | None = 1e-4
    ) -> Self:
        """Baum-Welch. A new chain starts from equal cuts of each sequence, anything else from k-means."""
        data = self._training_set(sequences)
        emission = self._emission or self._first_emission(data)
        trained = baum_welch(
            data,
            emission,
            max_iterations=max_iterations,
            tolerance=tolerance,
            transition_prior=self.transition_prior,
        )
        self._emission, self.topology, self.report = trained.emission, trained.units[WORD], trained.report
        return self

    def fit_supervised(
        self, sequences: Sequence[ArrayLike], states: Sequence[ArrayLike], *, mixture_iterations: int = 20
    ) -> Self:
        """Estimate everything from each sequence's known (frames,) states."""
        data, topology = self._training_set(sequences), self.topology
        lengths = [span.stop - span.start for span in data.spans]
        if [np.shape(path) for path in states] != [(length,) for length in lengths]:
            raise ValueError("states must give one state for each frame of each sequence")
        path = np.concatenate([np.asarray(path, int) for path in states])
        only_path = log_of(path[:, None] == np.arange(topology.n_states))
        untied = topology.replace(columns=np.arange(topology.n_states))
        counted = inference.forward_backward(only_path, untied, lengths=lengths)
        if (forbidden := np.flatnonzero(counted.log_likelihoods == -np.inf)).size:
            raise ImpossibleSequenceError(f"the topology forbids the states of sequence {forbidden[0]}")

        emission = self._emission or Gaussians.flat(data.observations, topology.n_columns, **self._options)
        emission = emission.fitted(data.observations, topology.columns[path], random_state=self.random_state)
        prepared, columns = emission.prepare(data.observations), np.arange(topology.n_columns)
        known = (topology.columns[path, None] == columns).astype(float)
        for _ in range(mixture_iterations if emission.n_components > 1 else 0):
            statistics = emission.new_statistics()
            emission.accumulate(statistics, data.observations, prepared, columns, known)
            emission = emission.maximised(statistics)
        weights, _ = reestimated(data, data.weights, np.r_[counted.counts, 0.0], self.transition_prior)
        self._emission, self.topology, self.report = emission, data.topologies(weights)[0][WORD], None
        return self

    def score(self, sequence: ArrayLike) -> float:
        """log p(sequence): minus infinity if no path fits it."""
        return float(inference.forward(self._scores(sequence), self.topology).log_likelihoods[0])

    def posteriors(self, sequence: ArrayLike) -> np.ndarray:
        """(frames, states) p(state | the whole sequence)."""
        result = inference.forward_backward(self._scores(sequence), self.topology)
        if result.log_likelihoods[0] == -np.inf:
            raise ImpossibleSequenceError(f"no path of {len(result.posteriors)} frames reaches an end state")
        return result.posteriors

    def decode(self, sequence: ArrayLike) -> inference.BestPath:
        """The most probable path."""
        return inference.viterbi(self._scores(sequence), self.topology)

    def sample(self, n_frames: int, *, random_state: RandomState = None) -> Sample:
        """Draw a sequence of exactly this length."""
        random = np.random.default_rng(random_state)
        states = inference.sample_path(self.topology, n_frames, random_state=random)
        return Sample(self.emission.sample(self.topology.columns[states], random_state=random), states)

    def _scores(self, sequence: ArrayLike) -> np.ndarray:
        checked_names([sequence], self._names)
        return self.emission.score(sequence)

    def _training_set(self, sequences: Sequence[ArrayLike]) -> TrainingSet:
        self._names = checked_names(sequences, None if self._emission is None else self._names)
        return TrainingSet(sequences, [(WORD,)] * len(sequences), {WORD: self.topology})

    def _first_emission(self, data: TrainingSet) -> Gaussians:
        topology, random = self.topology, np.random.default_rng(self.random_state)
        flat = Gaussians.flat(data.observations, topology.n_columns, **self._options)
        if (topology.targets >= topology.sources).all():
            labels = np.concatenate([even_columns(topology, span.stop - span.start) for span in data.spans])
        else:
            labels = cluster(
                flat.prepare(data.observations)[:, : flat.n_features], topology.n_columns, random
            )
        return flat.fitted(data.observations, labels, random_state=random)
