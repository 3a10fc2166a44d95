"""Baum-Welch: one loop for a single HMM, for many tied word models and for whole sentences."""

from collections.abc import Callable, Iterator
from typing import Any, Generic, Literal, NamedTuple, Protocol, Self, TypeVar, cast

import numpy as np

from . import _em_kernels as em
from . import _sum_kernels as sums
from .beam import BeamSearch, Block, Scorer
from .emissions.gaussian import Gaussians
from .errors import ImpossibleSequenceError
from .topology import Topology
from .training_set import TrainingSet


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


# In frames times states times iterations. More would keep Ctrl-C waiting for over a second.
MAX_UNINTERRUPTED_WORK = 3e7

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


def _blocks(
    data: TrainingSet,
    score: Scorer,
    weights: np.ndarray,
    searches: list[BeamSearch],
    log_likelihoods: np.ndarray,
    counts: np.ndarray,
) -> Iterator[Block]:
    """The posteriors of all frames, block by block. Fills in `log_likelihoods` and adds to `counts`."""
    for (lattice, columns, slots), sequences, frames, offsets in data.batches:
        posteriors = np.zeros((offsets[-1], len(columns)))
        log_likelihoods[sequences] = sums.forward_backward(
            em.weighted_arcs(lattice, weights),
            slots,
            slots,
            score(frames, columns),
            offsets,
            posteriors,
            counts,
        )
        yield Block(frames, columns, posteriors)
    for (sequence, network, parameters), search in zip(data.long_sequences, searches, strict=True):
        log_weights = network.topology.log_weights + _change(data, weights)[parameters]
        uses = np.zeros(len(parameters))
        log_likelihoods[sequence], blocks = search.forward_backward(score, log_weights, uses)
        yield from blocks
        counts += np.bincount(parameters, uses, len(counts))


def _change(data: TrainingSet, weights: np.ndarray) -> np.ndarray:
    return np.subtract(weights, data.weights, out=np.zeros(len(weights)), where=data.weights > -np.inf)


def _scorer(emission: Emission | None, prepared: np.ndarray) -> Scorer:
    """The emission's log-likelihoods, checked. With no emission, all states fit equally well."""

    def score(frames: slice, columns: np.ndarray) -> np.ndarray:
        shape = frames.stop - frames.start, len(columns)
        if emission is None:
            return np.zeros(shape)
        values = np.ascontiguousarray(emission.log_likelihoods(prepared[frames], columns), float)
        if values.shape != shape or not values.max(initial=0) < np.inf:
            raise ValueError(f"the emission must give {shape} log-likelihoods, none NaN or +inf")
        return values

    return score


def align(data: TrainingSet, emission: Emission, weights: np.ndarray | None = None) -> list[Alignment]:
    """The E-step's posteriors for each sequence, in the order given. `weights` defaults to the set's own."""
    weights = data.weights if weights is None else weights
    score, totals = _scorer(emission, emission.prepare(data.observations)), np.empty(len(data.spans))
    columns = {int(index): batch.lattice.columns for batch in data.batches for index in batch.sequences}
    columns |= {long.sequence: np.unique(long.network.topology.columns) for long in data.long_sequences}
    found = [np.zeros((span.stop - span.start, len(columns[n]))) for n, span in enumerate(data.spans)]
    for block in _blocks(data, score, weights, data.new_searches(), totals, np.zeros(len(weights))):
        owners = data.sequence_of_frame[block.frames]
        for index in np.unique(owners):
            rows = np.flatnonzero(owners == index)
            own = rows[:, None] + block.frames.start - data.spans[index].start
            found[index][own, columns[index].searchsorted(block.columns)] = block.posteriors[rows]
    return [Alignment(float(totals[n]), columns[n], own) for n, own in enumerate(found)]


def e_step(
    data: TrainingSet,
    emission: Emission,
    weights: np.ndarray | None = None,
    *,
    prepared: np.ndarray | None = None,
    flat: bool = False,
    searches: list[BeamSearch] | None = None,
) -> Expectation:
    """Sum the statistics of all sequences. `flat` shares out the frames by the transitions alone."""
    weights = data.weights if weights is None else weights
    prepared = emission.prepare(data.observations) if prepared is None else prepared
    searches = data.new_searches() if searches is None else searches
    totals, statistics, counts = np.empty(len(data.spans)), emission.new_statistics(), np.zeros(len(weights))
    score = _scorer(None if flat else emission, prepared)
    for frames, columns, posteriors in _blocks(data, score, weights, searches, totals, counts):
        emission.accumulate(statistics, data.observations[frames], prepared[frames], columns, posteriors)
    return Expectation(totals, statistics, counts)


def reestimated(
    data: TrainingSet, weights: np.ndarray, counts: np.ndarray, transition_prior: float
) -> tuple[np.ndarray, float]:
    """The M-step for the transitions, and the log prior of the `weights` from before it."""
    return em.reestimate(weights, data.weights, data.distributions, counts, float(transition_prior))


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
    least_gain = np.nan if tolerance is None else float(tolerance * len(data.observations))
    if (
        isinstance(emission, Gaussians)
        and not (flat_start or progress or data.long_sequences)
        and _is_plain(data, emission, max_iterations)
    ):
        return cast(Trained[E], _train_plain(data, emission, max_iterations, least_gain, transition_prior))

    weights, prepared, previous = data.weights, None, (emission, data.weights)
    objectives, outcome, totals = [], em.GO_ON, np.zeros(len(data.spans))
    searches = data.new_searches()
    for iteration in range(-1 if flat_start else 0, max_iterations):
        prepared = emission.prepare(data.observations, prepared)
        totals, statistics, counts = e_step(
            data, emission, weights, prepared=prepared, flat=iteration < 0, searches=searches
        )
        if totals.max() == -np.inf:
            break
        updated = weights
        if iteration >= 0:
            updated, log_prior = reestimated(data, weights, counts, transition_prior)
            objectives.append(float(totals[totals > -np.inf].sum() + log_prior + emission.log_prior()))
        if iteration > 0 and (outcome := em.verdict(*objectives[-2:], least_gain)) != em.GO_ON:
            break
        previous = emission, weights
        emission, weights = emission.maximised(statistics), updated
        if progress and max_iterations:
            progress((iteration + 1) / max_iterations)
    if outcome == em.FELL:
        emission, weights = previous
    return Trained(emission, *data.topologies(weights), weights, _report(outcome, objectives, totals))


def _report(outcome: int, objectives: list[float], log_likelihoods: np.ndarray) -> Report:
    impossible = np.flatnonzero(log_likelihoods == -np.inf).tolist()
    if len(impossible) == len(log_likelihoods):
        raise ImpossibleSequenceError("no sequence fits its model: are they shorter than its shortest path?")
    return Report(("iteration limit", "converged", "objective fell")[outcome], objectives, impossible)


def _is_plain(data: TrainingSet, emission: Gaussians, max_iterations: int) -> bool:
    lattice = data.batches[0].lattice
    return (
        type(emission) is Gaussians
        and (emission.covariance, emission.n_components) == ("diagonal", 1)
        and lattice is data.batches[-1].lattice
        and len(lattice.columns) == lattice.columns[-1] + 1 == emission.n_columns
        and len(data.observations) * len(lattice.slots) * max_iterations <= MAX_UNINTERRUPTED_WORK
    )


def _train_plain(
    data: TrainingSet, emission: Gaussians, max_iterations: int, least_gain: float, transition_prior: float
) -> Trained[Gaussians]:
    """The same loop in one compiled call, for a single model with diagonal Gaussians."""
    lattice = data.batches[0].lattice
    transitions = lattice.arcs, lattice.slots, data.weights, data.distributions, float(transition_prior)
    offsets = np.array([0, *(span.stop for span in data.spans)])
    corpus = emission.prepare(data.observations), offsets
    parameters, weights, outcome, objectives, totals = em.train_diagonal(
        emission.packed(), transitions, corpus, max_iterations, least_gain
    )
    report = _report(outcome, objectives.tolist(), totals)
    return Trained(emission.with_parameters(*parameters), *data.topologies(weights), weights, report)
