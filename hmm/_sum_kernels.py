"""Forward and backward passes.

Each number is held as a mantissa and a separate power of two. That has the range of log space, so
nothing underflows however far apart the states are, without a logarithm or exponential for each arc.

A trellis has a row for each frame, after one for the time before the first, and a column for each
node, then the origin and the goal (see `Topology.all_arcs`).
"""

import math

import numpy as np

from ._jit import inlined, kernel

LN_2 = math.log(2)
SERIES = tuple(LN_2**power / math.factorial(power) for power in range(12, -1, -1))
NEGLIGIBLE = 1e-20
BLOCK_CELLS = 4096


@inlined
def _power_of_two(exponent: float) -> float:
    """Exact down to 2^-500, which vanishes in any sum and yet never makes a slow subnormal."""
    clamped = exponent if exponent > -500.0 else -500.0
    return np.int64((np.int64(clamped) + 1023) << 52).view(np.float64)  # pyright: ignore[reportReturnType]


@inlined
def _normalised(value: float, exponent: float) -> tuple:
    if value == 0.0:
        return 0.0, -np.inf
    bits = np.float64(value).view(np.int64)
    return np.int64(bits & ((1 << 52) - 1) | (1023 << 52)).view(np.float64), exponent + ((bits >> 52) - 1023)


@inlined
def _arriving(arcs: tuple, mantissas: np.ndarray, exponents: np.ndarray, row: int, node: int) -> tuple:
    """The sum over a node's incoming arcs, as a value and its exponent."""
    first, source, arc_mantissa, arc_exponent, _ = arcs
    top = -1e308
    for arc in range(first[node], first[node + 1]):
        exponent = exponents[row, source[arc]] + arc_exponent[arc]
        top = exponent if exponent > top else top
    total = 0.0
    for arc in range(first[node], first[node + 1]):
        scale = _power_of_two(exponents[row, source[arc]] + arc_exponent[arc] - top)
        total += mantissas[row, source[arc]] * arc_mantissa[arc] * scale
    return total, top


@kernel
def _split(values: np.ndarray, exponents: np.ndarray) -> None:
    """Turn logarithms into mantissas in place. A series, unlike a call to exp, compiles to SIMD."""
    for index in range(len(values)):
        bits = values[index] * (1 / LN_2)
        exponent = np.rint(bits)
        fraction = bits - exponent
        mantissa = 0.0
        for coefficient in SERIES:
            mantissa = mantissa * fraction + coefficient
        values[index] = mantissa if bits > -1e300 else 0.0
        exponents[index] = exponent


@kernel
def new_trellis(arcs: tuple, n_states: int, n_frames: int) -> tuple:
    """Room for `n_frames`, with the row before the first frame filled in."""
    width = len(arcs[0]) - 1
    mantissas, exponents = np.empty((n_frames + 1, width)), np.empty((n_frames + 1, width))
    for node in range(width):
        mantissas[0, node], exponents[0, node] = 0.0, -np.inf
    mantissas[0, width - 2], exponents[0, width - 2] = 1.0, 0.0
    for node in range(n_states, width - 2):
        total, top = _arriving(arcs, mantissas, exponents, 0, node)
        mantissas[0, node], exponents[0, node] = _normalised(total, top)
    return mantissas, exponents


@kernel
def _fill(
    arcs: tuple, columns: np.ndarray, frames: np.ndarray, mantissas: np.ndarray, exponents: np.ndarray
) -> None:
    """Fill the trellis from row 1 on, given row 0."""
    n_states, width = len(columns), mantissas.shape[1]
    for frame in range(len(frames)):
        for state in range(n_states):
            mantissas[frame + 1, state] = frames[frame, np.uint64(columns[state])]
        for node in range(n_states, width):
            mantissas[frame + 1, node] = -np.inf
    _split(mantissas[1 : len(frames) + 1].ravel(), exponents[1 : len(frames) + 1].ravel())
    for frame in range(len(frames)):
        row = frame + 1
        for state in range(n_states):
            total, top = _arriving(arcs, mantissas, exponents, frame, state)
            mantissas[row, state], exponents[row, state] = _normalised(
                total * mantissas[row, state], top + exponents[row, state]
            )
        for node in range(n_states, width - 2):
            total, top = _arriving(arcs, mantissas, exponents, row, node)
            mantissas[row, node], exponents[row, node] = _normalised(total, top)


@kernel
def _log_total(arcs: tuple, mantissas: np.ndarray, exponents: np.ndarray, row: int) -> float:
    total, top = _arriving(arcs, mantissas, exponents, row, mantissas.shape[1] - 1)
    return np.log(total) + top * LN_2


@kernel
def forward(arcs: tuple, columns: np.ndarray, frames: np.ndarray, offsets: np.ndarray) -> tuple:
    """Each sequence's log-likelihood and last row. Works in blocks, so memory doesn't grow with time."""
    n_sequences, n_nodes = len(offsets) - 1, len(arcs[0]) - 3
    totals, final = np.empty(n_sequences), np.empty((n_sequences, n_nodes))
    block = 1 + BLOCK_CELLS // n_nodes
    for sequence in range(n_sequences):
        mantissas, exponents = new_trellis(arcs, len(columns), block)
        for begin in range(offsets[sequence], offsets[sequence + 1], block):
            count = min(block, offsets[sequence + 1] - begin)
            _fill(arcs, columns, frames[begin : begin + count], mantissas, exponents)
            for node in range(n_nodes + 2):
                mantissas[0, node], exponents[0, node] = mantissas[count, node], exponents[count, node]
        totals[sequence] = _log_total(arcs, mantissas, exponents, 0)
        for node in range(n_nodes):
            final[sequence, node] = np.log(mantissas[0, node]) + exponents[0, node] * LN_2
    return totals, final


@kernel
def filter_step(
    arcs: tuple, columns: np.ndarray, frame: np.ndarray, trellis: tuple, belief: np.ndarray
) -> float:
    """Advance row 0 by a frame and normalise it. Returns the log of the normaliser."""
    mantissas, exponents = trellis
    _fill(arcs, columns, frame, mantissas, exponents)
    top = -np.inf
    for state in range(len(columns)):
        top = exponents[1, state] if exponents[1, state] > top else top
    if top == -np.inf:
        return top
    total = 0.0
    for state in range(len(columns)):
        belief[state] = mantissas[1, state] * _power_of_two(exponents[1, state] - top)
        total += belief[state]
    scale = 1 / total
    for state in range(len(columns)):
        belief[state] *= scale
    for node in range(mantissas.shape[1]):
        mantissas[0, node], exponents[0, node] = mantissas[1, node] * scale, exponents[1, node] - top
    return np.log(total) + top * LN_2


@kernel
def _smooth(
    arcs: tuple, slots: np.ndarray, trellis: tuple, posteriors: np.ndarray, counts: np.ndarray
) -> None:
    """Hand each node's posterior back along its incoming arcs, in proportion to what they brought."""
    first, source, arc_mantissa, arc_exponent, arc_index = arcs
    mantissas, exponents = trellis
    n_states, width = len(slots), mantissas.shape[1]
    mass = np.zeros((2, width))
    mass[len(posteriors) & 1, width - 1] = 1.0
    for row in range(len(posteriors), -1, -1):
        for node in range(width - 1, -1, -1):
            posterior = mass[row & 1, node]
            mass[row & 1, node] = 0.0
            if posterior < NEGLIGIBLE:
                continue
            before = row
            if node < n_states:
                before = row - 1
                posteriors[before, slots[node]] += posterior
            total, top = _arriving(arcs, mantissas, exponents, before, node)
            for arc in range(first[node], first[node + 1]):
                scale = _power_of_two(exponents[before, source[arc]] + arc_exponent[arc] - top)
                share = mantissas[before, source[arc]] * arc_mantissa[arc] * scale * (posterior / total)
                mass[before & 1, source[arc]] += share
                counts[arc_index[arc]] += share


@kernel
def forward_backward(
    arcs: tuple,
    columns: np.ndarray,
    slots: np.ndarray,
    frames: np.ndarray,
    offsets: np.ndarray,
    posteriors: np.ndarray,
    counts: np.ndarray,
) -> np.ndarray:
    """Add state `i`'s posteriors to column `slots[i]`, and arc uses to `counts`. Returns log-likelihoods."""
    totals = np.empty(len(offsets) - 1)
    longest = 0
    for sequence in range(len(totals)):
        longest = max(longest, offsets[sequence + 1] - offsets[sequence])
    mantissas, exponents = new_trellis(arcs, len(columns), longest)
    for sequence in range(len(totals)):
        begin, end = offsets[sequence], offsets[sequence + 1]
        _fill(arcs, columns, frames[begin:end], mantissas, exponents)
        totals[sequence] = _log_total(arcs, mantissas, exponents, end - begin)
        if totals[sequence] > -np.inf:
            _smooth(arcs, slots, (mantissas, exponents), posteriors[begin:end], counts)
    return totals


@kernel
def log_predictions(arcs: tuple, columns: np.ndarray, frames: np.ndarray) -> np.ndarray:
    """The (frames, states) log weight of reaching each state, before it emits the frame."""
    mantissas, exponents = new_trellis(arcs, len(columns), len(frames))
    _fill(arcs, columns, frames, mantissas, exponents)
    predictions = np.empty((len(frames), len(columns)))
    for frame in range(len(frames)):
        for state in range(len(columns)):
            total, top = _arriving(arcs, mantissas, exponents, frame, state)
            predictions[frame, state] = np.log(total) + top * LN_2
    return predictions


@kernel
def split_weights(fixed: np.ndarray, weights: np.ndarray, parameter: np.ndarray) -> tuple:
    """The mantissas and exponents of the log weights `fixed + weights[parameter]`."""
    mantissas, exponents = np.empty(len(fixed)), np.empty(len(fixed))
    for arc in range(len(fixed)):
        mantissas[arc] = fixed[arc] + weights[parameter[arc]]
    _split(mantissas, exponents)
    return mantissas, exponents


@kernel
def reestimate(
    weights: np.ndarray, initial: np.ndarray, distributions: np.ndarray, counts: np.ndarray, strength: float
) -> tuple:
    """The M-step for transitions, and the log prior of `weights`.

    Each distribution keeps its initial total, so a penalty built into a unit survives training.
    """
    updated, log_prior = weights.copy(), 0.0
    if strength == np.inf:
        return updated, log_prior
    masses, totals = np.zeros(distributions[-1] + 1), np.zeros(distributions[-1] + 1)
    for index in range(len(weights)):
        masses[distributions[index]] += np.exp(initial[index])
        totals[distributions[index]] += counts[index]
    for index in range(len(weights)):
        mass, total = masses[distributions[index]], totals[distributions[index]] + strength
        if initial[index] > -np.inf and mass > 0 and total > 0:
            pseudo_count = strength * np.exp(initial[index]) / mass
            updated[index] = np.log(mass * (counts[index] + pseudo_count) / total)
            if pseudo_count > 0:
                log_prior += pseudo_count * (weights[index] - initial[index])
    return updated, log_prior
