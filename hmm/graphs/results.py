"""What inference returns. Index a result with a variable, a name or an array of either."""

from dataclasses import dataclass, field

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import softmax

from .graph import FactorGraph, Factors
from .layout import Layout
from .messages import Messages


@dataclass(frozen=True, eq=False)
class Assignment:
    """One state for every variable, and their total energy."""

    _graph: FactorGraph = field(repr=False)
    states: np.ndarray
    energy: float

    def __getitem__(self, variables: ArrayLike) -> np.ndarray:
        return self.states[self._graph.numbers(variables)]


@dataclass(frozen=True, eq=False)
class Marginals:
    """Marginal probabilities, worked out from the final messages when they are asked for."""

    _graph: FactorGraph = field(repr=False)
    _layout: Layout = field(repr=False)
    _messages: Messages = field(repr=False)

    def __getitem__(self, variables: ArrayLike) -> np.ndarray:
        """Return p(state) for each of `variables`, as (..., states)."""
        return softmax(-self._beliefs(self._graph.numbers(variables)), axis=-1)

    def of_factors(self, factors: Factors) -> np.ndarray:
        """Return p(joint state of its variables) for each of `factors`, as (..., *table)."""
        if not factors.count:
            return np.zeros(factors.scopes.shape[:-1] + factors.table_shape)
        if factors not in self._graph.factors:
            raise ValueError("these factors are not in the graph that inference was run on")
        if factors.order == 1:
            return self[factors.scopes[..., 0]]
        earlier = self._graph.factors[: self._graph.factors.index(factors)]
        first_edge = sum(group.scopes.size for group in earlier if group.order > 1)
        edges = first_edge + np.arange(factors.scopes.size).reshape(factors.scopes.shape)
        table_axes = tuple(range(-factors.order, 0))
        energies = factors.energies
        for axis in table_axes:
            beliefs = self._beliefs(factors.scopes[..., axis])
            message = self._layout.message_start[edges[..., axis, None]] + np.arange(beliefs.shape[-1])
            told = np.maximum(beliefs - self._messages.to_variables[message], 0.0)
            energies = energies + np.expand_dims(told, [other for other in table_axes if other != axis])
        return softmax(-energies, axis=table_axes)

    def _beliefs(self, numbers: np.ndarray) -> np.ndarray:
        states = _common_states(self._graph, numbers)
        return self._messages.beliefs[self._layout.state_start[numbers][..., None] + states]


@dataclass(frozen=True, eq=False)
class TreeMarginals(Marginals):
    """Exact marginals, and log Z."""

    log_partition: float


@dataclass(frozen=True, eq=False)
class LoopyMarginals(Marginals):
    """Approximate marginals, and whether the messages had settled."""

    converged: bool
    iterations: int


@dataclass(frozen=True, eq=False)
class LoopyAssignment(Assignment):
    """An assignment of low energy, not always the lowest, and whether the messages had settled."""

    converged: bool
    iterations: int


@dataclass(frozen=True, eq=False)
class Samples:
    """Draws from the joint distribution: `states` is (samples, variables)."""

    _graph: FactorGraph = field(repr=False)
    states: np.ndarray

    def __getitem__(self, variables: ArrayLike) -> np.ndarray:
        return self.states[:, self._graph.numbers(variables)]

    def marginals(self, variables: ArrayLike) -> np.ndarray:
        """Return how often each of `variables` was in each state, as (..., states)."""
        drawn, states = self[variables], _common_states(self._graph, self._graph.numbers(variables))
        return np.stack([(drawn == state).mean(axis=0) for state in states], axis=-1)


def _common_states(graph: FactorGraph, numbers: np.ndarray) -> np.ndarray:
    counts = np.unique(graph.state_counts[numbers])
    if len(counts) != 1:
        raise ValueError(f"ask together only for variables with equally many states, got {counts.tolist()}")
    return np.arange(counts[0])
