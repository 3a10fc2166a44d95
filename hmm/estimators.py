"""A single hidden Markov model with Gaussian emissions."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from numbers import Integral
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike

from . import inference
from .baum_welch import Report, baum_welch, reestimated
from .emissions.gaussian import DEFAULT_PRIOR, Covariance, Gaussians, Prior, RandomState, cluster
from .errors import ImpossibleSequenceError
from .online import Path, join_paths
from .sequences import Sequences, as_sequences
from .topology import Topology, log_of
from .training_set import TrainingSet, checked_names

WORD = "model"
_FROM_MATRIX = "GaussianHMM(Topology.from_matrix(transitions, start=start))"
_FROM_GAUSSIANS = "GaussianHMM(topology, Gaussians(means, covariances))"
_INSTEAD_OF_HMMLEARN = {
    "covariance_type": 'covariance="diagonal", "full" or "shared"',
    "n_mix": "n_components=, which counts each state's Gaussians",
    "n_iter": "fit(X, max_iterations=)",
    "tol": "fit(X, tolerance=)",
    "min_covar": "prior=Prior(floor=)",
    "init_params": f"{_FROM_GAUSSIANS} to start from your own parameters",
    "params": "transition_prior=np.inf to keep the transitions as they are",
    "algorithm": "predict(X) for Viterbi, or posteriors(X).argmax(axis=1) for MAP",
    "verbose": "print(model.report) after fitting",
    "monitor_": "model.report",
    "score_samples": "model.score(X), model.posteriors(X)",
    "startprob_": f"np.exp(model.topology.log_start) to read it, or {_FROM_MATRIX} to set it",
    "transmat_": f"model.topology.matrix() to read it, or {_FROM_MATRIX} to set it",
    "means_": f"model.emission.means[:, 0] to read them, or {_FROM_GAUSSIANS} to set them",
    "covars_": f"model.emission.covariances to read them, or {_FROM_GAUSSIANS} to set them",
}


def _no_such(name: str) -> str:
    instead = _INSTEAD_OF_HMMLEARN.get(name)
    return f"GaussianHMM has no '{name}'" + (f": write {instead}" if instead else "")


@dataclass(frozen=True)
class Decoding:
    """The best path. As in hmmlearn, it unpacks into its log probability and its (frames,) states."""

    log_probability: float
    path: Path
    final: np.ndarray
    """(nodes,) the log weight of the best path into each node, in the last sequence."""

    def __iter__(self) -> Iterator[Any]:
        return iter((self.log_probability, self.path.states))


class Sample(NamedTuple):
    """(frames, features) observations and the (frames,) states that emitted them."""

    observations: np.ndarray
    states: np.ndarray


def even_columns(chain: Topology, n_frames: int) -> np.ndarray:
    """The (n_frames,) column of each frame if the chain's states share the frames equally."""
    return chain.columns[np.arange(n_frames) * chain.n_states // max(n_frames, 1)]


class GaussianHMM:
    """A topology and its emissions. A sequence is a (frames, features) array.

    A number in place of the topology gives that many states, fully connected. Each method takes one
    sequence, a list of sequences or, as in hmmlearn, joined sequences and their `lengths`.

    Give `emission` to start from known parameters; otherwise the first `fit` makes one from the data
    and the other options, which `Gaussians` describes. Fitting again continues from the last fit.
    Data frames must all have the same columns, in the same order.
    """

    def __init__(
        self,
        topology: Topology | int | None = None,
        emission: Gaussians | None = None,
        *,
        covariance: Covariance = "diagonal",
        n_components: int = 1,
        streams: Sequence[int] | None = None,
        prior: Prior = DEFAULT_PRIOR,
        transition_prior: float = 1.0,
        random_state: RandomState = 0,
        **unknown: Any,
    ) -> None:
        faults = [_no_such(name) for name in unknown]
        if not isinstance(topology, Topology | Integral):
            states = n_components if topology is None and n_components > 1 else 3
            faults.insert(0, f"Give the number of states or a Topology first: write GaussianHMM({states})")
        if faults or topology is None:
            raise TypeError(". ".join(faults))
        if not isinstance(topology, Topology):
            topology = Topology.fully_connected(int(topology))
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

    def __getattr__(self, name: str) -> Any:
        raise AttributeError(_no_such(name))

    def __setattr__(self, name: str, value: Any) -> None:
        # Setting one of hmmlearn's parameters would otherwise do nothing, and say nothing.
        if name in _INSTEAD_OF_HMMLEARN:
            raise AttributeError(_no_such(name))
        super().__setattr__(name, value)

    @property
    def emission(self) -> Gaussians:
        """The emissions, as given or as last fitted."""
        if self._emission is None:
            raise ValueError("the model has no emissions yet: fit it, or pass `emission`")
        return self._emission

    def fit(
        self,
        sequences: Sequences,
        lengths: ArrayLike | None = None,
        *,
        max_iterations: int = 50,
        tolerance: float | None = 1e-4,
    ) -> Self:
        """Baum-Welch. A new chain starts from equal cuts of each sequence, anything else from k-means."""
        data = self._training_set(self._sequences(sequences, lengths))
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
        data, topology = self._training_set(self._sequences(sequences, None)), self.topology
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

    def score(self, sequence: Sequences, lengths: ArrayLike | None = None) -> float:
        """log p(sequence), summed if there are several: minus infinity if no path fits one."""
        passes = (inference.forward(scores, self.topology) for scores in self._scores(sequence, lengths))
        return float(sum(each.log_likelihoods[0] for each in passes))

    def posteriors(self, sequence: Sequences, lengths: ArrayLike | None = None) -> np.ndarray:
        """(frames, states) p(state | the whole sequence). Several sequences are joined."""
        results = [inference.forward_backward(it, self.topology) for it in self._scores(sequence, lengths)]
        for result in results:
            if result.log_likelihoods[0] == -np.inf:
                raise ImpossibleSequenceError(
                    f"no path of {len(result.posteriors)} frames reaches an end state"
                )
        return np.concatenate([result.posteriors for result in results])

    predict_proba = posteriors

    def decode(self, sequence: Sequences, lengths: ArrayLike | None = None) -> Decoding:
        """The most probable path. The paths of several sequences are joined."""
        best = [inference.viterbi(scores, self.topology) for scores in self._scores(sequence, lengths)]
        total = sum(it.log_probability for it in best)
        return Decoding(total, join_paths(it.path for it in best), best[-1].final)

    def predict(self, sequence: Sequences, lengths: ArrayLike | None = None) -> np.ndarray:
        """The (frames,) states of the most probable path."""
        return self.decode(sequence, lengths).path.states

    def sample(self, n_frames: int, *, random_state: RandomState = None) -> Sample:
        """Draw a sequence of exactly this length."""
        random = np.random.default_rng(random_state)
        states = inference.sample_path(self.topology, n_frames, random_state=random)
        return Sample(self.emission.sample(self.topology.columns[states], random_state=random), states)

    def _sequences(self, given: Sequences, lengths: ArrayLike | None) -> list[ArrayLike]:
        return as_sequences(given, lengths, self._emission and self._emission.n_features)

    def _scores(self, given: Sequences, lengths: ArrayLike | None) -> list[np.ndarray]:
        emission, sequences = self.emission, self._sequences(given, lengths)
        if not sequences:
            raise ValueError("give at least one sequence")
        checked_names(sequences, self._names)
        return [emission.score(sequence) for sequence in sequences]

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
