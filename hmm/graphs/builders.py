"""Factor graphs from other kinds of model, and the edges of chains and grids."""

from collections.abc import Iterable, Mapping, Sequence
from graphlib import CycleError, TopologicalSorter

import numpy as np
from numpy.typing import ArrayLike

from ..estimators import GaussianHMM
from ..topology import Topology, checked_frames
from .graph import FactorGraph


def chain_edges(variables: ArrayLike) -> np.ndarray:
    """Return the (edges, 2) pairs of neighbours along the last axis: each row of an image is a chain."""
    variables = np.asarray(variables)
    return np.stack([variables[..., :-1], variables[..., 1:]], axis=-1).reshape(-1, 2)


def grid_edges(variables: ArrayLike) -> np.ndarray:
    """Return the (edges, 2) pairs of neighbours along every axis: four neighbours to a pixel."""
    variables = np.asarray(variables)
    return np.concatenate([chain_edges(variables.swapaxes(axis, -1)) for axis in range(variables.ndim)])


def from_markov_random_field(potentials: Mapping[tuple[str, ...], ArrayLike]) -> FactorGraph:
    """Build a graph from {the names in a clique: its table of potentials, with an axis for each name}."""
    return _from_named_tables(potentials.items())


def from_bayesian_network(nodes: Mapping[str, tuple[Sequence[str], ArrayLike]]) -> FactorGraph:
    """Build a graph from {name: (parents, table)}, where table[*parent states, state] is a probability."""
    parents = {name: _names(node[0]) for name, node in nodes.items()}
    for name, (_, table) in nodes.items():
        if missing := [parent for parent in parents[name] if parent not in nodes]:
            raise ValueError(f"{name!r} has the parent {missing[0]!r}, which has no table of its own")
        if not np.allclose(np.sum(table, axis=-1), 1):
            raise ValueError(f"the probabilities of {name!r} must sum to 1 along the table's last axis")
    try:
        TopologicalSorter(parents).prepare()
    except CycleError as error:
        raise ValueError(f"a Bayesian network may have no cycle: {' -> '.join(error.args[1])}") from None
    return _from_named_tables(((*parents[name], name), table) for name, (_, table) in nodes.items())


def from_conditional_random_field(
    features: ArrayLike,
    weights: ArrayLike,
    edges: ArrayLike,
    edge_weights: ArrayLike,
    edge_features: ArrayLike | None = None,
) -> FactorGraph:
    """Build p(labels | features) of a log-linear CRF. Variable i is the label of row i of `features`.

    Site i scores features[i] @ weights[:, label], from (sites, D) and (D, labels). Each of the (edges, 2)
    pairs of sites scores edge_weights[label, other label], or, given (edges, P) `edge_features`, their
    product with (P, labels, labels) `edge_weights`. The probability is proportional to exp(total score).
    """
    scores = np.asarray(features, dtype=float) @ np.asarray(weights, dtype=float)
    if scores.ndim != 2:
        raise ValueError(f"features @ weights must be (sites, labels), got {scores.shape}")
    edge_scores = np.asarray(edge_weights, dtype=float)
    if edge_features is not None:
        edge_scores = np.tensordot(np.asarray(edge_features, dtype=float), edge_scores, axes=1)
    return _from_scores(scores, edges, edge_scores)


def from_hmm(model: GaussianHMM, sequence: ArrayLike) -> FactorGraph:
    """Unroll a model over a (frames, features) sequence. Variable t is the state at frame t.

    The log partition function is log p(sequence), and the MAP assignment is the Viterbi path.
    """
    return from_trellis(model.emission.score(sequence), model.topology)


def from_trellis(log_likelihoods: ArrayLike, topology: Topology) -> FactorGraph:
    """Like `from_hmm`, for any topology and (frames, columns) log-likelihoods.

    Junctions are summed out: all routes from one state to another become one transition.
    """
    scores = checked_frames(log_likelihoods, topology)[:, topology.columns]
    if not len(scores):
        raise ValueError("the sequence has no frames")
    routes = np.full((topology.n_nodes + 2,) * 2, -np.inf)
    np.logaddexp.at(routes, topology.all_arcs, topology.all_log_weights)
    for junction in range(topology.n_states, topology.n_nodes):
        routes = np.logaddexp(routes, routes[:, junction, None] + routes[junction])
    states, origin, goal = slice(topology.n_states), -2, -1
    scores[0] += routes[origin, states]
    scores[-1] += routes[states, goal]
    return _from_scores(scores, chain_edges(np.arange(len(scores))), routes[states, states])


def _from_scores(scores: np.ndarray, edges: ArrayLike, edge_scores: np.ndarray) -> FactorGraph:
    graph = FactorGraph()
    sites = graph.add_variables(len(scores), states=scores.shape[1])
    graph.add_factors(sites[:, None], energies=-scores)
    graph.add_factors(edges, energies=-edge_scores)
    return graph


def _from_named_tables(tables: Iterable[tuple[Sequence[str], ArrayLike]]) -> FactorGraph:
    graph = FactorGraph()
    for scope, table in tables:
        names, shape = _names(scope), np.shape(table)
        if len(names) != len(shape):
            raise ValueError(f"the table over {names} needs an axis for each name, got shape {shape}")
        for name, states in zip(names, shape, strict=True):
            if name not in graph.names:
                graph.add_variable(name, states=states)
            elif (known := graph.state_counts[graph.names[name]]) != states:
                raise ValueError(f"{name!r} has {known} states, but {states} in the table over {names}")
        graph.add_factors([graph.names[name] for name in names], potentials=table)
    return graph


def _names(scope: Sequence[str]) -> tuple[str, ...]:
    return (scope,) if isinstance(scope, str) else tuple(scope)
