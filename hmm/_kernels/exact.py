"""Forward and backward passes that cannot underflow.

Each number is held as a mantissa and a separate power of two. That has the range of log space, so
nothing underflows however far apart the states are, without a logarithm or exponential for each arc.

A trellis has a row for each frame, after one for the time before the first, and a column for each
node, then the origin and the goal (see `Topology.all_arcs`). In `forward`, the frames and the trellis may
have a third axis, of sequences that NumPy takes side by side when the kernel is interpreted.
"""

import math

import numpy as np

from ..jit import inlined, inner, kernel, lanes, larger, select

BLOCK_CELLS = 4096
# A posterior below this is treated as zero.
NEGLIGIBLE = 1e-20
# Powers of two come from bit arithmetic and a series. Unlike calls to exp, these compile to SIMD.
LN_2 = math.log(2)
SERIES = tuple(LN_2**power / math.factorial(power) for power in range(12, -1, -1))
# Adding this to a whole number leaves its biased exponent in the lowest bits.
SHIFTER = 2.0**52 + 1023
MANTISSA_BITS = (1 << 52) - 1


@inlined
def power_of_two(exponent: float) -> float:
    """Exact down to 2^-500, which vanishes in any sum and yet never makes a slow subnormal."""
    clamped = larger(exponent, -500.0)
    return np.int64(np.float64(clamped + SHIFTER).view(np.int64) << 52).view(np.float64)


@inlined
def split(logarithm: float) -> tuple:
    """The mantissa and exponent of the number with this natural logarithm."""
    bits = logarithm * (1 / LN_2)
    exponent = np.rint(bits)
    mantissa = 0.0
    for coefficient in SERIES:
        mantissa = mantissa * (bits - exponent) + coefficient
    return select(bits > -1e300, mantissa, 0.0), exponent


@inlined
def normalised(value: float, exponent: float) -> tuple:
    """The same number with its mantissa between 1 and 2. Zero has the exponent minus infinity."""
    bits = np.float64(value).view(np.int64)
    mantissa = np.int64(bits & MANTISSA_BITS | (1023 << 52)).view(np.float64)
    gained = np.int64(bits >> 52 | (1075 << 52)).view(np.float64) - SHIFTER
    return select(value > 0, mantissa, 0.0), select(value > 0, exponent + gained, -np.inf)


@inlined
def _summed(
    arcs: tuple, mantissas: np.ndarray, exponents: np.ndarray, row: int, begin: int, count: int
) -> tuple:
    _, source, _, arc_mantissa, arc_exponent, _ = arcs
    top = -1e308
    for offset in range(count):
        exponent = exponents[row, source[begin + offset]] + arc_exponent[begin + offset]
        top = larger(exponent, top)
    total = 0.0
    for offset in range(count):
        arc = begin + offset
        scale = power_of_two(exponents[row, source[arc]] + arc_exponent[arc] - top)
        total += mantissas[row, source[arc]] * arc_mantissa[arc] * scale
    return total, top


@inlined
def _arriving(arcs: tuple, mantissas: np.ndarray, exponents: np.ndarray, row: int, node: int) -> tuple:
    """The sum over a node's incoming arcs, as a value and its exponent."""
    begin, count = arcs[0][node], np.int64(arcs[0][node + 1]) - np.int64(arcs[0][node])
    # A constant count lets the compiler unroll the loops for the usual state of a chain.
    if count == 3:
        return _summed(arcs, mantissas, exponents, row, begin, np.int64(3))
    return _summed(arcs, mantissas, exponents, row, begin, count)


@kernel
def new_trellis(arcs: tuple, n_states: int, n_frames: int, further_axes: tuple) -> tuple:
    """Room for `n_frames`, with the row before the first frame filled in."""
    width = len(arcs[0]) - 1
    shape = (n_frames + 1, width, *further_axes)
    mantissas, exponents = np.empty(shape), np.empty(shape)
    for node in range(width):
        mantissas[0, node], exponents[0, node] = 0.0, -np.inf
    mantissas[0, width - 2], exponents[0, width - 2] = 1.0, 0.0
    for node in range(n_states, width - 2):
        total, top = _arriving(arcs, mantissas, exponents, np.int64(0), node)
        mantissas[0, node], exponents[0, node] = normalised(total, top)
    return mantissas, exponents


@inner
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
    values, powers = mantissas[1 : len(frames) + 1].ravel(), exponents[1 : len(frames) + 1].ravel()
    for index in lanes(len(values)):
        values[index], powers[index] = split(values[index])
    for frame in range(len(frames)):
        row = frame + 1
        for state in range(n_states):
            total, top = _arriving(arcs, mantissas, exponents, frame, state)
            mantissas[row, state], exponents[row, state] = normalised(
                total * mantissas[row, state], top + exponents[row, state]
            )
        for node in range(n_states, width - 2):
            total, top = _arriving(arcs, mantissas, exponents, row, node)
            mantissas[row, node], exponents[row, node] = normalised(total, top)


@inner
def _log_total(arcs: tuple, mantissas: np.ndarray, exponents: np.ndarray, row: int) -> float:
    total, top = _arriving(arcs, mantissas, exponents, row, mantissas.shape[1] - 1)
    return np.log(total) + top * LN_2


@kernel
def forward(arcs: tuple, columns: np.ndarray, frames: np.ndarray, offsets: np.ndarray) -> tuple:
    """Each sequence's log-likelihood and last row. Works in blocks, so memory doesn't grow with time."""
    n_sequences, n_nodes = len(offsets) - 1, len(arcs[0]) - 3
    further_axes = frames.shape[2:]
    totals, final = np.empty((n_sequences, *further_axes)), np.empty((n_sequences, n_nodes, *further_axes))
    block = 1 + BLOCK_CELLS // n_nodes
    for sequence in range(n_sequences):
        mantissas, exponents = new_trellis(arcs, len(columns), block, further_axes)
        for begin in range(offsets[sequence], offsets[sequence + 1], block):
            count = min(block, offsets[sequence + 1] - begin)
            _fill(arcs, columns, frames[begin : begin + count], mantissas, exponents)
            for node in range(n_nodes + 2):
                mantissas[0, node], exponents[0, node] = mantissas[count, node], exponents[count, node]
        totals[sequence] = _log_total(arcs, mantissas, exponents, np.int64(0))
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
        belief[state] = mantissas[1, state] * power_of_two(exponents[1, state] - top)
        total += belief[state]
    scale = 1 / total
    for state in range(len(columns)):
        belief[state] *= scale
    for node in range(mantissas.shape[1]):
        mantissas[0, node], exponents[0, node] = mantissas[1, node] * scale, exponents[1, node] - top
    return np.log(total) + top * LN_2


@kernel
def forward_backward(
    arcs: tuple,
    columns: np.ndarray,
    slots: np.ndarray,
    frames: np.ndarray,
    posteriors: np.ndarray,
    counts: np.ndarray,
) -> float:
    """`scaled.forward_backward` for one sequence of any range.

    The backward pass hands each node's posterior along its incoming arcs, in proportion to what they brought.
    """
    first, source, _, arc_mantissa, arc_exponent, arc_index = arcs
    mantissas, exponents = new_trellis(arcs, len(columns), len(frames), ())
    _fill(arcs, columns, frames, mantissas, exponents)
    log_total = _log_total(arcs, mantissas, exponents, len(frames))
    n_states, width = len(slots), mantissas.shape[1]
    mass = np.zeros((2, width))
    mass[len(posteriors) & 1, width - 1] = log_total > -np.inf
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
                scale = power_of_two(exponents[before, source[arc]] + arc_exponent[arc] - top)
                share = mantissas[before, source[arc]] * arc_mantissa[arc] * scale * (posterior / total)
                mass[before & 1, source[arc]] += share
                counts[arc_index[arc]] += share
    return log_total


@kernel
def log_predictions(arcs: tuple, columns: np.ndarray, frames: np.ndarray) -> np.ndarray:
    """The (frames, states) log weight of reaching each state, before it emits the frame."""
    mantissas, exponents = new_trellis(arcs, len(columns), len(frames), ())
    _fill(arcs, columns, frames, mantissas, exponents)
    predictions = np.empty((len(frames), len(columns)))
    for frame in range(len(frames)):
        for state in range(len(columns)):
            total, top = _arriving(arcs, mantissas, exponents, frame, state)
            predictions[frame, state] = np.log(total) + top * LN_2
    return predictions
