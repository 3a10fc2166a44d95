"""The one message rule behind dynamic programming, sum-product and loopy belief propagation.

Everything is an energy. A variable's belief is its local energy plus the messages from its factors, so
what it tells a factor is its belief less that factor's own message. A state found impossible gets an
infinite belief for good; messages stay finite, and the subtraction never meets inf - inf.
"""

from typing import NamedTuple

import numpy as np

from ..jit import allocating_kernel, inlined, kernel
from .layout import Layout

# A sum of potentials below this may have lost terms to underflow, and is redone with energies.
_SMALLEST_SAFE_SUM = 1e-250
# Around loops of hard constraints messages grow without bound; overflow would pass for impossibility.
_LARGEST_MESSAGE = 1e100


class Messages(NamedTuple):
    maximise: bool  # max-product; otherwise sum-product
    beliefs: np.ndarray
    to_variables: np.ndarray
    potentials: np.ndarray  # exp(-tables), which spares sum-product an exponential for every entry
    # Room for one message, and for the joint states of its factor's other variables.
    fresh: np.ndarray
    other_energies: np.ndarray
    other_weights: np.ndarray
    other_entries: np.ndarray


def blank_messages(layout: Layout, *, maximise: bool) -> Messages:
    states = np.diff(layout.message_start)
    table_sizes = (states * layout.edge_stride)[layout.edge_start[:-1]]
    room = (table_sizes[layout.edge_factor] // states).max(initial=1)
    return Messages(
        maximise=maximise,
        beliefs=layout.local.copy(),
        to_variables=np.zeros(layout.message_start[-1]),
        potentials=np.zeros(0) if maximise else np.exp(-layout.tables),
        fresh=np.zeros(states.max(initial=1)),
        other_energies=np.zeros(room),
        other_weights=np.zeros(room),
        other_entries=np.zeros(room, np.intp),
    )


def require_possible(layout: Layout, messages: Messages) -> None:
    if np.isinf(np.minimum.reduceat(messages.beliefs, layout.state_start[:-1])).any():
        raise ValueError("every assignment has infinite energy: the factors or observations contradict")


@kernel
def send(layout: Layout, messages: Messages, edges: np.ndarray) -> float:
    """Send a message along each of `edges` in turn. Return the energy removed in normalising them."""
    removed = 0.0
    for edge in edges:
        removed += _send_one(layout, messages, edge, 0.0)[0]
    return removed


@allocating_kernel
def send_news(
    layout: Layout, messages: Messages, edges: np.ndarray, news: np.ndarray, damping: float, tolerance: float
) -> np.ndarray:
    """Like `send`, but damped, and skipping each factor none of whose variables is marked in `news`.

    Return which variables got a message that moved by more than `tolerance`. They count as news at once.
    """
    moved = np.zeros_like(news)
    for edge in edges:
        factor = layout.edge_factor[edge]
        due = False
        for other in range(layout.edge_start[factor], layout.edge_start[factor + 1]):
            due |= news[layout.edge_variable[other]] | moved[layout.edge_variable[other]]
        if due and _send_one(layout, messages, edge, damping)[1] > tolerance:
            moved[layout.edge_variable[edge]] = True
    return moved


@allocating_kernel
def trace_back(
    layout: Layout, messages: Messages, variables: np.ndarray, start: np.ndarray, edges: np.ndarray
) -> np.ndarray:
    """Fix `variables` one by one, each in its best state given those before, so that ties break alike.

    A variable hears of the earlier choices along edges[start[variable] : start[variable + 1]].
    """
    states = np.zeros(len(variables), np.intp)
    for variable in variables:
        send(layout, messages, edges[start[variable] : start[variable + 1]])
        belief = messages.beliefs[layout.state_start[variable] : layout.state_start[variable + 1]]
        states[variable] = belief.argmin()
        belief[:] = np.inf
        belief[states[variable]] = 0.0
    return states


@inlined
def _send_one(layout: Layout, messages: Messages, edge: int, damping: float) -> tuple[float, float]:
    """Send from factor to variable. Return the energy removed, and the relative change before damping."""
    beliefs, sent, fresh = messages.beliefs, messages.to_variables, messages.fresh
    belief, message = layout.state_start[layout.edge_variable[edge]], layout.message_start[edge]
    states = layout.message_start[edge + 1] - message
    others = _list_other_states(layout, messages, edge)
    if messages.maximise:
        _minimise(layout, messages, others, layout.edge_stride[edge], states)
    else:
        _marginalise(layout, messages, others, layout.edge_stride[edge], states)

    least, change = np.inf, 0.0
    for state in range(states):
        if beliefs[belief + state] < np.inf:
            least = min(least, fresh[state])
            if fresh[state] == np.inf:
                beliefs[belief + state] = change = np.inf
    for state in range(states):
        if beliefs[belief + state] < np.inf:
            old, new = sent[message + state], min(fresh[state] - least, _LARGEST_MESSAGE)
            change = max(change, abs(new - old) / (1.0 + new))
            sent[message + state] = damping * old + (1.0 - damping) * new
            beliefs[belief + state] = max(beliefs[belief + state] - old, 0.0) + sent[message + state]
    return least, change


@inlined
def _list_other_states(layout: Layout, messages: Messages, edge: int) -> int:
    """List the possible joint states of the factor's other variables, and return how many there are.

    Each has the energy that those variables tell the factor, and its first entry in the factor's table.
    """
    energies, entries = messages.other_energies, messages.other_entries
    factor = layout.edge_factor[edge]
    energies[0], entries[0], count = 0.0, layout.table_start[factor], 1
    for other in range(layout.edge_start[factor], layout.edge_start[factor + 1]):
        if other == edge:
            continue
        belief, message = layout.state_start[layout.edge_variable[other]], layout.message_start[other]
        # The list so far is copied once per state. The first copy overwrites it, so it is made last.
        states, possible = layout.message_start[other + 1] - message, 0
        for state in range(states):
            if messages.beliefs[belief + state] < np.inf:
                possible += 1
        place = count * possible
        for state in range(states):
            # No true energy is negative here, but rounding beside a huge message can be.
            told = max(messages.beliefs[belief + state] - messages.to_variables[message + state], 0.0)
            if told < np.inf:
                place -= count
                for index in range(count):
                    energies[place + index] = energies[index] + told
                    entries[place + index] = entries[index] + state * layout.edge_stride[other]
        count *= possible
    return count


@inlined
def _minimise(layout: Layout, messages: Messages, others: int, stride: int, states: int) -> None:
    for state in range(states):
        messages.fresh[state] = np.inf
    for other in range(others):
        entry, energy = messages.other_entries[other], messages.other_energies[other]
        for state in range(states):
            messages.fresh[state] = min(messages.fresh[state], energy + layout.tables[entry + state * stride])


@inlined
def _marginalise(layout: Layout, messages: Messages, others: int, stride: int, states: int) -> None:
    energies, weights, entries = messages.other_energies, messages.other_weights, messages.other_entries
    least = np.inf
    for other in range(others):
        least = min(least, energies[other])
    for other in range(others):
        weights[other] = np.exp(least - energies[other])
    for state in range(states):
        total = 0.0
        for other in range(others):
            total += weights[other] * messages.potentials[entries[other] + state * stride]
        if total > _SMALLEST_SAFE_SUM:
            messages.fresh[state] = least - np.log(total)
        else:
            exact = -np.inf
            for other in range(others):
                exact = np.logaddexp(exact, -energies[other] - layout.tables[entries[other] + state * stride])
            messages.fresh[state] = -exact
