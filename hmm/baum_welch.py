"""Baum-Welch (Baum et al., 1970), for a single HMM, for many word models and for whole sentences.

Training on sentences, from their transcripts alone, is the embedded training of Young et al., The HTK Book.
"""

from collections.abc import Callable, Iterator
from typing import Any, Generic, Literal, NamedTuple, Protocol, Self, TypeVar

import numpy as np

from ._kernels import scaled, transitions
from .beam import BeamSearch, Block, Scorer
from .errors import ImpossibleSequenceError
from .topology import Topology
from .training_set import TrainingSet


class Emission(Protocol):
    """What Baum-Welch needs of an emission model. `columns` is always sorted and without repeats.

    If the class sets `needs_sequences = True`, `accumulate` also gets the keyword argument `sequences`:
    (frames,) the number of the sequence that each frame belongs to.
    """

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
    """Why training stopped, and what it met on the way."""

    reason: Literal["converged", "iteration limit", "objective fell"]
    objectives: list[float]
    """Log-likelihood plus log priors, as each iteration found it before its M-step."""
    impossible: list[int]
    """The sequences left out because no path fits them; usually they are too short."""


class Trained(NamedTuple, Generic[E]):
    """The trained emission and topologies."""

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
    for (arcs, columns, slots), sequences, frames, offsets in data.batches:
        posteriors = np.zeros((offsets[-1], len(columns)))
        batch = score(frames, columns), offsets, posteriors
        log_likelihoods[sequences] = scaled.forward_backward(
            transitions.weighted_arcs(arcs, weights), slots, slots, batch, counts
        )
        yield Block(frames, columns, posteriors)
    for (sequence, network, parameters), search in zip(data.long_sequences, searches, strict=True):
        log_weights = network.topology.log_weights - data.weights[parameters] + weights[parameters]
        uses = np.zeros(len(parameters))
        log_likelihoods[sequence], blocks = search.forward_backward(score, log_weights, uses)
        yield from blocks
        counts += np.bincount(parameters, uses, len(counts))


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
    columns = {int(index): batch.graph.columns for batch in data.batches for index in batch.sequences}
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
    """Sum the statistics of all sequences. `flat` shares out the frames by the transitions alone.

    A loop passes its own `prepared` frames and `data.new_searches()`, so that they are not made again.
    """
    weights = data.weights if weights is None else weights
    prepared = emission.prepare(data.observations) if prepared is None else prepared
    searches = data.new_searches() if searches is None else searches
    totals, statistics, counts = np.empty(len(data.spans)), emission.new_statistics(), np.zeros(len(weights))
    score = _scorer(None if flat else emission, prepared)
    numbered = getattr(emission, "needs_sequences", False)
    for frames, columns, posteriors in _blocks(data, score, weights, searches, totals, counts):
        block = data.observations[frames], prepared[frames], columns, posteriors
        numbers = {"sequences": data.sequence_of_frame[frames]} if numbered else {}
        emission.accumulate(statistics, *block, **numbers)
    return Expectation(totals, statistics, counts)


def reestimated(
    data: TrainingSet, weights: np.ndarray, counts: np.ndarray, transition_prior: float
) -> tuple[np.ndarray, float]:
    """The M-step for the transitions, and the log prior of the `weights` from before it."""
    return transitions.reestimate(weights, data.weights, data.distributions, counts, float(transition_prior))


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
    weights, searches, prepared = data.weights, data.new_searches(), None
    report, previous = Report("iteration limit", [], []), (emission, weights)
    # The flat start is iteration -1.
    for iteration in range(-1 if flat_start else 0, max_iterations):
        prepared = emission.prepare(data.observations, prepared)
        totals, statistics, counts = e_step(
            data, emission, weights, prepared=prepared, flat=iteration < 0, searches=searches
        )
        possible, updated = totals > -np.inf, weights
        if not possible.any():
            raise ImpossibleSequenceError("no sequence fits its model: are they shorter than any path?")
        report.impossible[:] = (~possible).nonzero()[0].tolist()
        if iteration >= 0:
            updated, log_prior = reestimated(data, weights, counts, transition_prior)
            report.objectives.append(float(totals[possible].sum() + log_prior + emission.log_prior()))
        if iteration > 0 and tolerance is not None:
            before, now = report.objectives[-2:]
            if now - before < tolerance * len(data.observations):
                fell = now - before < -1e-9 * (1 + abs(now))
                report = report._replace(reason="objective fell" if fell else "converged")
                emission, weights = previous if fell else (emission, weights)
                break
        previous = emission, weights
        emission, weights = emission.maximised(statistics), updated
        if progress and max_iterations:
            progress((iteration + 1) / max_iterations)
    return Trained(emission, *data.topologies(weights), weights, report)
