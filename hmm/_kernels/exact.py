"""Forward and backward passes that cannot underflow.

Each number is held as a mantissa and a separate power of two. That has the range of log space, so
nothing underflows however far apart the states are, without a logarithm or exponential for each arc.

A trellis has a row for each frame, after one for the time before the first, and a column for each
node, then the origin and the goal (see `Topology.all_arcs`). In `forward`, the frames and the trellis may
have a third axis, of sequences that NumPy takes side by side when the kernel is interpreted.
"""

import math

import numpy as np

from ..jit import inlined, kernel, lanes, larger, select, spliced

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
    """The sum over `count` arcs out of the nodes of a row, as a value and its exponent."""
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


@spliced
def _arcs_into(first: np.ndarray, node: int) -> tuple:
    return first[node], np.int64(first[np.uint64(node + 1)]) - np.int64(first[node])


def _new_trellis(n_rows: int, row: tuple[int, ...]) -> tuple:
    """Mantissas, exponents, and a view of both with their rows end to end."""
    both = np.empty((2, n_rows, *row))
    return both[0], both[1], both.reshape(2, -1, *row[1:])


@spliced
def _fill(arcs: tuple, columns: np.ndarray, frames: np.ndarray, trellis: tuple, first_row: int) -> None:
    """Fill the trellis from `first_row` on: 0 to begin a sequence, or 1 to go on from what row 0 holds."""
    mantissas, exponents, cells = trellis
    n_states, n_rows, width = len(columns), len(frames) + 1, mantissas.shape[1]
    rows, origin = range(np.uint64(first_row), np.uint64(n_rows)), width - 2
    # What each node emits: first as a logarithm, then split.
    for row in rows:
        for state in range(n_states):
            mantissas[row, state] = frames[np.uint64(row - 1), np.uint64(columns[state])] if row else -np.inf
        for node in range(n_states, width):
            mantissas[row, node] = -np.inf if row or node != origin else 0.0
    values, powers = cells[0, first_row * width : n_rows * width], cells[1, first_row * width :]
    for index in lanes(len(values)):
        values[index], powers[index] = split(values[index])
    for row in rows:
        for state in range(n_states if row else 0):
            (begin, count), before = _arcs_into(arcs[0], state), np.uint64(row - 1)
            # A constant count lets the compiler unroll the loops for the usual state of a chain.
            if count == 3:
                total, top = _summed(arcs, mantissas, exponents, before, begin, np.int64(3))
            else:
                total, top = _summed(arcs, mantissas, exponents, before, begin, count)
            mantissas[row, state], exponents[row, state] = normalised(
                total * mantissas[row, state], top + exponents[row, state]
            )
        for junction in range(n_states, origin):
            begin, count = _arcs_into(arcs[0], junction)
            total, top = _summed(arcs, mantissas, exponents, row, begin, count)
            mantissas[row, junction], exponents[row, junction] = normalised(total, top)


@kernel
def _forward(
    arcs: tuple,
    columns: np.ndarray,
    frames: np.ndarray,
    offsets: np.ndarray,
    trellis: tuple,
    final: np.ndarray,
) -> None:
    """Write each sequence's last row, as logarithms. One that outgrows the trellis is taken in blocks."""
    mantissas, exponents, _ = trellis
    goal = mantissas.shape[1] - 1
    for sequence in range(len(final)):
        begin, end = offsets[sequence], offsets[sequence + 1]
        while True:
            count = end - begin if end - begin < len(mantissas) else len(mantissas) - 1
            _fill(arcs, columns, frames[begin : begin + count], trellis, np.int64(begin > offsets[sequence]))
            begin += count
            if begin == end:
                break
            for node in range(goal):
                mantissas[0, node], exponents[0, node] = mantissas[count, node], exponents[count, node]
        first, n_arcs = _arcs_into(arcs[0], goal)
        mantissas[count, goal], exponents[count, goal] = _summed(
            arcs, mantissas, exponents, np.uint64(count), first, n_arcs
        )
        for node in range(goal + 1):
            final[sequence, node] = np.log(mantissas[count, node]) + exponents[count, node] * LN_2


def forward(arcs: tuple, columns: np.ndarray, frames: np.ndarray, offsets: np.ndarray) -> tuple:
    """Each sequence's log-likelihood and last row, in memory that doesn't grow with time."""
    row = len(arcs[0]) - 1, *frames.shape[2:]
    final = np.empty((len(offsets) - 1, *row))
    _forward(arcs, columns, frames, offsets, _new_trellis(2 + BLOCK_CELLS // row[0], row), final)
    return final[:, -1], final[:, :-2]


def whole_trellis(arcs: tuple, columns: np.ndarray, frames: np.ndarray) -> tuple[tuple, float]:
    """One sequence's trellis, with a row for every frame, and its log-likelihood."""
    width = len(arcs[0]) - 1
    trellis, final = _new_trellis(len(frames) + 1, (width,)), np.empty((1, width))
    _forward(arcs, columns, frames, np.array([0, len(frames)]), trellis, final)
    return trellis, final[0, -1]


@kernel
def filter_step(
    arcs: tuple, columns: np.ndarray, frame: np.ndarray, trellis: tuple, belief: np.ndarray
) -> float:
    """Advance row 0 by a frame and normalise it. Returns the log of the normaliser."""
    mantissas, exponents, _ = trellis
    _fill(arcs, columns, frame, trellis, np.int64(1))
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


def forward_backward(
    arcs: tuple,
    columns: np.ndarray,
    slots: np.ndarray,
    frames: np.ndarray,
    posteriors: np.ndarray,
    counts: np.ndarray,
) -> float:
    """`scaled.forward_backward` for one sequence of any range."""
    trellis, log_total = whole_trellis(arcs, columns, frames)
    mass = np.zeros((2, len(arcs[0]) - 1))
    mass[len(frames) & 1, -1] = log_total > -np.inf
    _backward(arcs, slots, trellis, mass, posteriors, counts)
    return log_total


@kernel
def _backward(
    arcs: tuple,
    slots: np.ndarray,
    trellis: tuple,
    mass: np.ndarray,
    posteriors: np.ndarray,
    counts: np.ndarray,
) -> None:
    """Hand each node's posterior back along its incoming arcs, in proportion to what they brought.

    `mass` holds the posteriors of an even row and of an odd one.
    """
    (first, source, _, arc_mantissa, arc_exponent, arc_index), (mantissas, exponents, _) = arcs, trellis
    for row in range(len(posteriors), -1, -1):
        for node in range(mass.shape[1] - 1, -1, -1):
            posterior = mass[row & 1, node]
            mass[row & 1, node] = 0.0
            if posterior < NEGLIGIBLE:
                continue
            before = row
            if node < len(slots):
                before = row - 1
                posteriors[before, slots[node]] += posterior
            begin, count = _arcs_into(first, node)
            total, top = _summed(arcs, mantissas, exponents, np.uint64(before), begin, count)
            for arc in range(begin, begin + count):
                scale = power_of_two(exponents[before, source[arc]] + arc_exponent[arc] - top)
                share = mantissas[before, source[arc]] * arc_mantissa[arc] * scale * (posterior / total)
                mass[before & 1, source[arc]] += share
                counts[arc_index[arc]] += share


def log_predictions(arcs: tuple, columns: np.ndarray, frames: np.ndarray) -> np.ndarray:
    """The (frames, states) log weight of reaching each state, before it emits the frame."""
    predictions = np.empty((len(frames), len(columns)))
    _predict(arcs, whole_trellis(arcs, columns, frames)[0], predictions)
    return predictions


@kernel
def _predict(arcs: tuple, trellis: tuple, predictions: np.ndarray) -> None:
    for frame in range(len(predictions)):
        for state in range(predictions.shape[1]):
            begin, count = _arcs_into(arcs[0], state)
            total, top = _summed(arcs, trellis[0], trellis[1], np.uint64(frame), begin, count)
            predictions[frame, state] = np.log(total) + top * LN_2
