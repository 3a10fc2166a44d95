"""A factor graph as flat arrays for the compiled kernels, and the order in which to walk it."""

from collections.abc import Iterable
from math import prod
from typing import NamedTuple

import numpy as np
from scipy.sparse import csgraph, csr_array

from .graph import FactorGraph


class Layout(NamedTuple):
    """An edge joins a factor to one of its variables. Item i of a `*_start` spans start[i]:start[i + 1].

    Factors of one variable need no messages: they are summed into `local` and have no edges.
    """

    state_start: np.ndarray  # per variable, into `local` and the beliefs
    local: np.ndarray
    edge_start: np.ndarray  # per factor, into the edges
    table_start: np.ndarray  # per factor, into `tables`; equal for factors that share a table
    tables: np.ndarray
    edge_factor: np.ndarray
    edge_variable: np.ndarray
    edge_stride: np.ndarray  # the step through the factor's table for one state of the variable
    message_start: np.ndarray  # per edge, into the messages
    floor: float  # the energy taken out so that the least entry of every table is zero


class Walk(NamedTuple):
    """A breadth-first walk from one root variable in each connected part."""

    roots: np.ndarray
    variables: np.ndarray  # every variable, parents first
    inward: np.ndarray  # edges from a factor to its parent variable, leaves first
    outward: np.ndarray  # edges from a factor to a child variable, roots first


def lay_out(graph: FactorGraph) -> Layout:
    if not len(graph.state_counts):
        raise ValueError("the graph has no variables")
    state_start = _starts(graph.state_counts)
    local = np.zeros(state_start[-1])
    for group in graph.factors:
        if group.order == 1:
            entries = state_start[group.scopes] + np.arange(group.table_shape[0])
            # Left to broadcast a shared table by itself, np.add.at reads past the table's end.
            np.add.at(local, entries, np.broadcast_to(group.energies, entries.shape))

    groups = [group for group in graph.factors if group.order > 1]
    counts = _integers(group.count for group in groups)
    table_counts = _integers(1 if group.shared else group.count for group in groups)
    table_bounds = _starts(np.repeat(_integers(prod(group.table_shape) for group in groups), table_counts))
    tables = np.concatenate([np.zeros(0), *(group.energies.ravel() for group in groups)])
    users_of_table = np.repeat(counts // table_counts, table_counts)
    floor = _lower_to_zero(local, state_start).sum() + _lower_to_zero(tables, table_bounds) @ users_of_table

    orders = np.repeat(_integers(group.order for group in groups), counts)
    edge_start = _starts(orders)
    edge_factor = np.repeat(np.arange(len(orders)), orders)
    edge_variable = np.concatenate([_integers([]), *(group.scopes.ravel() for group in groups)])
    edge_states = graph.state_counts[edge_variable]
    edge_stride = np.ones_like(edge_variable)
    for back in range(2, orders.max(initial=0) + 1):
        edges = edge_start[1:][orders >= back] - back
        edge_stride[edges] = edge_stride[edges + 1] * edge_states[edges + 1]
    return Layout(
        state_start=state_start,
        local=local,
        edge_start=edge_start,
        table_start=np.repeat(table_bounds[:-1], users_of_table),
        tables=tables,
        edge_factor=edge_factor,
        edge_variable=edge_variable,
        edge_stride=edge_stride,
        message_start=_starts(edge_states),
        floor=float(floor),
    )


def edges_by_variable(layout: Layout, edges: np.ndarray | None = None) -> tuple[np.ndarray, np.ndarray]:
    """Sort `edges` (all of them by default) by variable. Return each variable's start, and the edges."""
    if edges is None:
        edges = np.arange(len(layout.edge_variable))
    variables = layout.edge_variable[edges]
    degrees = np.bincount(variables, minlength=len(layout.state_start) - 1)
    return _starts(degrees), edges[np.argsort(variables, kind="stable")]


def walk(layout: Layout) -> Walk:
    """Span the graph with trees. An edge that closes a loop is neither inward nor outward."""
    variable_count = len(layout.state_start) - 1
    variable_node, factor_node = layout.edge_variable, variable_count + layout.edge_factor
    # One extra node above all the roots lets a single search cover a forest.
    top = variable_count + len(layout.table_start)

    def adjacency(sources: np.ndarray, targets: np.ndarray) -> csr_array:
        ends = sources.astype(np.int32), targets.astype(np.int32)
        return csr_array((np.ones(len(sources)), ends), shape=(top + 1, top + 1))

    _, part = csgraph.connected_components(adjacency(factor_node, variable_node), directed=False)
    _, roots = np.unique(part[:variable_count], return_index=True)
    joined = adjacency(np.append(factor_node, np.full(len(roots), top)), np.append(variable_node, roots))
    nodes, parent = csgraph.breadth_first_order(joined, top, directed=False)

    edge_to_parent = np.full(top + 1, -1)
    for child_node, parent_node in [(factor_node, variable_node), (variable_node, factor_node)]:
        edges = np.flatnonzero(parent[child_node] == parent_node)
        edge_to_parent[child_node[edges]] = edges
    variables = nodes[nodes < variable_count].astype(np.intp)
    factors = nodes[(nodes >= variable_count) & (nodes < top)]
    return Walk(roots, variables, edge_to_parent[factors[::-1]], edge_to_parent[variables[len(roots) :]])


def _lower_to_zero(energies: np.ndarray, start: np.ndarray) -> np.ndarray:
    """Subtract from each span its least finite energy, in place, and return those."""
    least = np.nan_to_num(np.minimum.reduceat(energies, start[:-1]), posinf=0.0)
    energies -= np.repeat(least, np.diff(start))
    return least


def _starts(sizes: np.ndarray) -> np.ndarray:
    return np.concatenate([[0], np.cumsum(sizes)])


def _integers(values: Iterable[int]) -> np.ndarray:
    return np.fromiter(values, np.intp)
