"""Baum-Welch: one loop for a single HMM, for many tied word models and for whole sentences."""

from collections.abc import Callable, Iterator
from typing import Any, Generic, Literal, NamedTuple, Protocol, Self, TypeVar

import numpy as np

from . import _sum_kernels as sums
from .errors import ImpossibleSequenceError
from .topology import Topology
from .training_set import Batch, TrainingSet


class Emission(Protocol):
    """What Baum-Welch needs of an emission model. `columns` is always sorted and without repeats."""

    def prepare(self, observations: np.ndarray, previous: np.ndarray | None = None) -> np.ndarray:
        """Transform all frames, a row for each, once an iteration.

        `previous` is the last iteration's result: return it if the transformation has not changed.
        """
        ...

    def log_likelihoods(self, prepared: np.ndarray, columns: np.ndarray) -> np.ndarray:
        """(frames, len(columns)) log densities."""
        ...

    def new_statistics(self) -> Any:
        """Sufficient statistics of no frames."""
        ...

    def accumulate(
        self,
        statistics: Any,
        observations: np.ndarray,
        prepared: np.ndarray,
        columns: np.ndarray,
        posteriors: np.ndarray,
    ) -> None:
        """Add frames, weighted by (frames, len(columns)) posteriors, to the statistics in place."""
        ...

    def maximised(self, statistics: Any) -> Self:
        """The M-step, as a new emission model."""
        ...

    def log_prior(self) -> float:
        """The penalty that `maximised` optimises along with the likelihood."""
        ...


E = TypeVar("E", bound=Emission)


class Alignment(NamedTuple):
    """The E-step's result for one sequence."""

    log_likelihood: float
    columns: np.ndarray
    posteriors: np.ndarray
    """(frames, len(columns)); all zeros if the sequence is impossible."""


class Expectation(NamedTuple):
    """The E-step's result for a whole training set."""

    log_likelihoods: np.ndarray
    statistics: Any
    counts: np.ndarray
    """The expected uses of each of the training set's `weights`."""


class Report(NamedTuple):
    reason: Literal["converged", "iteration limit", "objective fell"]
    objectives: list[float]
    """Log-likelihood plus log priors, as each iteration found it before its M-step."""
    impossible: list[int]
    """The sequences left out because no path fits them; usually they are too short."""


class Trained(NamedTuple, Generic[E]):
    emission: E
    units: dict[str, Topology]
    filler: Topology | None
    weights: np.ndarray
    """The transitions of `units` and `filler` as one vector, for further steps on the same training set."""
    report: Report


def _smoothed(
    data: TrainingSet,
    emission: Emission | None,
    prepared: np.ndarray,
    weights: np.ndarray,
    counts: np.ndarray,
) -> Iterator[tuple[Batch, np.ndarray, np.ndarray]]:
    """Each batch with its log-likelihoods and posteriors. With no emission, all states fit equally well."""
    for batch in data.batches:
        first, source, fixed, parameter, columns, slots = batch.lattice
        posteriors = np.zeros((batch.frames.stop - batch.frames.start, len(columns)))
        if emission is None:
            frames = posteriors.copy()
        else:
            frames = np.ascontiguousarray(emission.log_likelihoods(prepared[batch.frames], columns), float)
        if frames.shape != posteriors.shape or not frames.max(initial=0) < np.inf:
            raise ValueError(f"the emission must give {posteriors.shape} log-likelihoods, none NaN or +inf")
        arcs = first, source, *sums.split_weights(fixed, weights, parameter), parameter
        yield (
            batch,
            sums.forward_backward(arcs, slots, slots, frames, batch.offsets, posteriors, counts),
            posteriors,
        )


def align(data: TrainingSet, emission: Emission, weights: np.ndarray | None = None) -> list[Alignment]:
    """The E-step's posteriors for each sequence, in the order given. `weights` defaults to the set's own."""
    weights = data.weights if weights is None else weights
    prepared, found = emission.prepare(data.observations), {}
    for batch, totals, posteriors in _smoothed(
        data, emission, prepared, weights, np.zeros_like(data.weights)
    ):
        for index, total, own in zip(
            batch.sequences, totals, np.split(posteriors, batch.offsets[1:-1]), strict=True
        ):
            found[index] = Alignment(float(total), batch.lattice.columns, own)
    return [found[index] for index in range(len(found))]


def e_step(
    data: TrainingSet,
    emission: Emission,
    weights: np.ndarray | None = None,
    *,
    prepared: np.ndarray | None = None,
    flat: bool = False,
) -> Expectation:
    """Sum the statistics of all sequences. `flat` shares out the frames by the transitions alone."""
    weights = data.weights if weights is None else weights
    prepared = emission.prepare(data.observations) if prepared is None else prepared
    result = Expectation(np.empty(len(data.spans)), emission.new_statistics(), np.zeros(len(data.weights)))
    for batch, totals, posteriors in _smoothed(
        data, None if flat else emission, prepared, weights, result.counts
    ):
        result.log_likelihoods[batch.sequences] = totals
        observations, columns = data.observations[batch.frames], batch.lattice.columns
        emission.accumulate(result.statistics, observations, prepared[batch.frames], columns, posteriors)
    return result


def reestimated(
    data: TrainingSet, weights: np.ndarray, counts: np.ndarray, transition_prior: float
) -> tuple[np.ndarray, float]:
    """The M-step for the transitions, and the log prior of the `weights` from before it."""
    return sums.reestimate(weights, data.weights, data.distributions, counts, float(transition_prior))


def baum_welch(
    data: TrainingSet,
    emission: E,
    *,
    max_iterations: int = 20,
    tolerance: float | None = 1e-3,
    transition_prior: float = 1.0,
    flat_start: bool = False,
    progress: Callable[[float], None] | None = None,
) -> Trained[E]:
    """Train the emissions and every unit's transitions.

    It stops once an iteration gains less than `tolerance` nats a frame; if the objective fell, it
    returns the model from before the fall. With `tolerance=None` it runs all iterations.

    Transitions are pulled towards their initial values by `transition_prior` pseudo-visits to each
    node, so none ever reaches zero; infinity holds them fixed. `flat_start` first sets the emissions
    from an alignment that uses only the transcripts, so their initial values don't matter.
    """
    if max_iterations < 0 or not transition_prior >= 0:
        raise ValueError(
            f"max_iterations and transition_prior can't be negative: {max_iterations, transition_prior}"
        )
    weights, prepared = data.weights, None
    objectives, reason, previous = [], "iteration limit", (emission, weights)
    possible = np.ones(len(data.spans), bool)
    for iteration in range(-1 if flat_start else 0, max_iterations):
        prepared = emission.prepare(data.observations, prepared)
        expected = e_step(data, emission, weights, prepared=prepared, flat=iteration < 0)
        possible = expected.log_likelihoods > -np.inf
        if not (fitted := expected.log_likelihoods[possible]).size:
            raise ImpossibleSequenceError(
                "no sequence fits its model: are they shorter than its shortest path?"
            )
        updated = weights
        if iteration >= 0:
            updated, log_prior = reestimated(data, weights, expected.counts, transition_prior)
            objectives.append(float(fitted.sum() + log_prior + emission.log_prior()))
        if tolerance is not None and len(objectives) > 1:
            gain = objectives[-1] - objectives[-2]
            if gain < -1e-9 * (1 + abs(objectives[-1])):
                reason, (emission, weights) = "objective fell", previous
                break
            if gain < tolerance * len(data.observations):
                reason = "converged"
                break
        previous = emission, weights
        emission, weights = emission.maximised(expected.statistics), updated
        if progress and max_iterations:
            progress((iteration + 1) / max_iterations)
    report = Report(reason, objectives, np.flatnonzero(~possible).tolist())
    return Trained(emission, *data.topologies(weights), weights, report)
