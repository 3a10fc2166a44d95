"""Belief propagation. On trees, one pass in to the roots and one back out are exact; loops need many."""

import numpy as np

from .graph import FactorGraph, require_count
from .layout import Layout, Walk, edges_by_variable, lay_out, walk
from .messages import Messages, blank_messages, require_possible, send, send_news, trace_back
from .results import Assignment, LoopyAssignment, LoopyMarginals, TreeMarginals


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


def loopy_sum_product(
    graph: FactorGraph, *, damping: float = 0.5, max_iterations: int = 200, tolerance: float = 1e-4
) -> LoopyMarginals:
    """Approximate the marginals of all variables and factors.

    An iteration is one sweep over the messages; each keeps the share `damping` of its old energy.
    Converged means that no message's energy, undamped, would move by over `tolerance` * (1 + itself).
    """
    layout = lay_out(graph)
    messages = blank_messages(layout, maximise=False)
    converged, iterations = _iterate(layout, messages, damping, max_iterations, tolerance)
    return LoopyMarginals(graph.copy(), layout, messages, converged, iterations)


def loopy_max_product(
    graph: FactorGraph, *, damping: float = 0.5, max_iterations: int = 200, tolerance: float = 1e-4
) -> LoopyAssignment:
    """Approximate the assignment of least energy. The options are those of `loopy_sum_product`.

    Among hard constraints the search can end on a forbidden assignment; its `energy` is then infinite.
    """
    layout = lay_out(graph)
    messages = blank_messages(layout, maximise=True)
    converged, iterations = _iterate(layout, messages, damping, max_iterations, tolerance)
    states = trace_back(layout, messages, walk(layout).variables, *edges_by_variable(layout))
    return LoopyAssignment(graph.copy(), states, graph.energy(states), converged, iterations)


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


def _iterate(
    layout: Layout, messages: Messages, damping: float, max_iterations: int, tolerance: float
) -> tuple[bool, int]:
    require_count("max_iterations", max_iterations, least=1)
    if not 0 <= damping < 1:
        raise ValueError(f"damping must be at least 0 and below 1, got {damping!r}")
    if not tolerance >= 0:
        raise ValueError(f"tolerance must not be negative, got {tolerance!r}")
    # Sweeping back and forth carries news across a whole grid in two iterations.
    _, forward = edges_by_variable(layout)
    backward = forward[::-1].copy()
    news = everything = np.ones(len(layout.state_start) - 1, bool)
    iterations, converged = 0, False
    while iterations < max_iterations and not converged:
        edges = backward if iterations % 2 else forward
        moved = send_news(layout, messages, edges, news, float(damping), float(tolerance))
        # Settled regions are skipped, so a quiet sweep proves convergence only if it skipped nothing.
        converged = bool(news.all() and not moved.any())
        news = moved if moved.any() else everything
        iterations += 1
    require_possible(layout, messages)
    return converged, iterations
