"""Exact inference on chains, trees and forests: one pass in to the roots, one pass back out."""

import numpy as np

from .graph import FactorGraph
from .layout import Layout, Walk, edges_by_variable, lay_out, walk
from .messages import Messages, blank_messages, require_possible, send, trace_back
from .results import Assignment, TreeMarginals


def map_assignment(graph: FactorGraph) -> Assignment:
    """Return the assignment of least energy, by dynamic programming with trace-back.

    Of several equally good assignments, one is returned whole.
    """
    layout, tree, messages, _ = _pass_inward(graph, maximise=True)
    states = trace_back(layout, messages, tree.variables, *edges_by_variable(layout, tree.outward))
    return Assignment(graph.copy(), states, graph.energy(states))


def sum_product(graph: FactorGraph) -> TreeMarginals:
    """Return the marginals of all variables and factors, and the log partition function."""
    layout, tree, messages, removed = _pass_inward(graph, maximise=False)
    log_totals = np.logaddexp.reduceat(-messages.beliefs, layout.state_start[:-1])
    log_partition = float(log_totals[tree.roots].sum() - removed - layout.floor)
    send(layout, messages, tree.outward)
    return TreeMarginals(graph.copy(), layout, messages, log_partition)


def _pass_inward(graph: FactorGraph, *, maximise: bool) -> tuple[Layout, Walk, Messages, float]:
    layout = lay_out(graph)
    tree = walk(layout)
    in_tree = np.zeros(len(layout.edge_variable), bool)
    in_tree[tree.inward] = in_tree[tree.outward] = True
    if not in_tree.all():
        number = int(layout.edge_variable[in_tree.argmin()])
        name = next((name for name in graph.names if graph.names[name] == number), number)
        raise ValueError(
            f"the graph has a loop through variable {name!r}: merge the loop's factors into one, "
            f"or use {'loopy_max_product' if maximise else 'loopy_sum_product or gibbs_sample'}"
        )
    messages = blank_messages(layout, maximise=maximise)
    removed = send(layout, messages, tree.inward)
    require_possible(layout, messages)
    return layout, tree, messages, removed
