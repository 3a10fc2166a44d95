"""Forward-backward with scaling (Rabiner, 1989), which is fast but must check itself for underflow.

Every state gets TINY added at every frame, which is more than underflow can take away. The backward
pass then tells how much of the result came from those additions, and that bounds the error. A sequence whose
bound is too large is done again by the exact kernel.

Most arcs of a chain lead from a state to itself or to one of the next two. Those form a band, which
is followed without looking up any index.
"""

import numpy as np

from ..jit import allocating_kernel, lanes, spliced
from . import exact
from .exact import NEGLIGIBLE, power_of_two, split

TINY = 1e-140
BAND = 3


@spliced
def _workspace(arcs: tuple, n_states: int, n_frames: int) -> tuple:
    """The arcs' weights, the band's, the arcs into states that lie outside it, and room for the passes.

    An arc's uses are counted at `places[arc]`: the band's come first, by source and then step.
    """
    first, source, target, mantissa, exponent, _ = arcs
    weights, places = np.empty(len(source)), np.empty(len(source), np.uint32)
    band, far, n_far = np.zeros((n_states, BAND)), np.empty(len(source), np.uint32), 0
    for arc in range(len(weights)):
        # A weight well above one could magnify what underflow loses, so it spoils the proof on purpose.
        weights[arc] = mantissa[arc] * power_of_two(exponent[arc]) if exponent[arc] < 8 else np.nan
        places[arc], step = band.size + arc, np.int64(target[arc]) - np.int64(source[arc])
        if target[arc] < n_states and 0 <= step < BAND:
            places[arc] = BAND * source[arc] + step
            band[source[arc], step] += weights[arc]
        elif target[arc] < n_states:
            far[n_far], n_far = arc, n_far + 1
    alpha, beta = np.empty((n_frames + 1, len(first) - 1)), np.empty((n_frames + 1, len(first) - 1))
    uses = np.empty(band.size + len(weights))
    return weights, band, far[:n_far], places, np.empty((n_frames, n_states)), alpha, beta, uses


@spliced
def _forward(arcs: tuple, columns: np.ndarray, frames: np.ndarray, work: tuple) -> float:
    """Each row of `alpha` is divided by the sum of the row before; `emitted` takes that factor in."""
    first, source, target, _, _, _ = arcs
    weights, band, far, _, emitted, alpha, _, _ = work
    n_frames, n_states, width = len(frames), len(columns), alpha.shape[1]
    log_total, product, total = 0.0, 1.0, 1.0
    for frame in range(n_frames):
        best = -1e300
        for state in range(n_states):
            emitted[frame, state] = value = frames[frame, np.uint64(columns[state])]
            best = value if value > best else best
        for state in lanes(n_states):
            emitted[frame, state] -= best
        log_total += best
    flat = emitted.ravel()
    for index in lanes(n_frames * n_states):
        mantissa, exponent = split(flat[index])
        flat[index] = mantissa * power_of_two(exponent)

    alpha[: n_frames + 1].ravel()[:] = 0.0
    alpha[0, width - 2] = 1.0
    for frame in range(n_frames + 1):
        for arc in range(np.uint64(first[n_states]), np.uint64(first[width - (frame < n_frames)])):
            alpha[frame, target[arc]] += alpha[frame, source[arc]] * weights[arc]
        if frame == n_frames:
            break
        for index in range(len(far)):
            alpha[frame + 1, target[far[index]]] += alpha[frame, source[far[index]]] * weights[far[index]]
        if not 1e-100 < product < 1e100:
            log_total, product = log_total + np.log(product), 1.0
        product *= total
        scale, total, for_next, for_second = 1 / total, 0.0, 0.0, 0.0
        for state in range(n_states):
            held = alpha[frame, state]
            arriving = alpha[frame + 1, state] + for_next + held * band[state, 0]
            for_next, for_second = for_second + held * band[state, 1], held * band[state, 2]
            emitted[frame, state] = factor = emitted[frame, state] * scale
            alpha[frame + 1, state] = value = arriving * factor + TINY
            total += value
    return log_total + np.log(product) + np.log(alpha[n_frames, width - 1])


@spliced
def _backward(arcs: tuple, slots: np.ndarray, posteriors: np.ndarray, work: tuple) -> float:
    """Adds to `posteriors`, and returns a bound on the relative error. `emitted` is multiplied by `beta`."""
    first, source, target, _, _, _ = arcs
    weights, band, far, places, emitted, alpha, beta, uses = work
    n_frames, n_states, width = len(posteriors), len(slots), alpha.shape[1]
    uses[:], beta[: n_frames + 1].ravel()[:] = 0.0, 0.0
    beta[n_frames, width - 1] = exposure = 1 / alpha[n_frames, width - 1]
    for remaining in range(n_frames + 1):
        row = np.uint64(n_frames - remaining)
        for arc in range(np.int64(first[width - (remaining > 0)]) - 1, np.int64(first[n_states]) - 1, -1):
            exposure += beta[row, target[arc]]
            beta[row, source[arc]] += beta[row, target[arc]] * weights[arc]
            uses[places[arc]] += beta[row, target[arc]] * alpha[row, source[arc]]
        if row == 0:
            break
        frame, from_next, from_second = row - np.uint64(1), 0.0, 0.0
        for countdown in range(n_states):
            state = np.uint64(n_states - 1 - countdown)
            passed = beta[row, state] * emitted[frame, state]
            emitted[frame, state] = passed = passed if passed > 1e-60 else 0.0
            beta[frame, state] = (
                band[state, 0] * passed + band[state, 1] * from_next + band[state, 2] * from_second
            )
            from_next, from_second = passed, from_next
        for index in range(len(far)):
            arc = far[index]
            beta[frame, source[arc]] += emitted[frame, target[arc]] * weights[arc]
            uses[places[arc]] += emitted[frame, target[arc]] * alpha[frame, source[arc]]
    # A state at a time, so that its sums stay in registers. Past the last state the band's weights are zero.
    for state in range(n_states):
        one, two = np.uint64(min(state + 1, n_states - 1)), np.uint64(min(state + 2, n_states - 1))
        slot, stays, steps, skips = np.uint64(slots[state]), 0.0, 0.0, 0.0
        for frame in range(n_frames):
            held, onward = alpha[frame, state], beta[frame + 1, state]
            stays += held * emitted[frame, state]
            steps += held * emitted[frame, one]
            skips += held * emitted[frame, two]
            exposure += onward
            posterior = onward * alpha[frame + 1, state]
            posteriors[frame, slot] += posterior if posterior > NEGLIGIBLE else 0.0
        uses[BAND * state], uses[BAND * state + 1], uses[BAND * state + 2] = stays, steps, skips
    return exposure * TINY


@allocating_kernel
def _passes(
    arcs: tuple, columns: np.ndarray, slots: np.ndarray, batch: tuple, counts: np.ndarray
) -> np.ndarray:
    """A sequence whose range is too great gets NaN and adds nothing."""
    frames, offsets, posteriors = batch
    totals, longest = np.empty(len(offsets) - 1), np.int64(0)
    for sequence in range(len(totals)):
        longest = max(longest, offsets[sequence + 1] - offsets[sequence])
    work = _workspace(arcs, len(columns), longest)
    weights, _, _, places, _, _, _, uses = work
    for sequence in range(len(totals)):
        begin, end = offsets[sequence], offsets[sequence + 1]
        totals[sequence] = _forward(arcs, columns, frames[begin:end], work)
        if not (
            abs(totals[sequence]) < np.inf
            and _backward(arcs, slots, posteriors[begin:end], work) < NEGLIGIBLE
        ):
            totals[sequence], posteriors[begin:end] = np.nan, 0.0
            continue
        for arc in range(len(weights)):
            counts[arcs[5][arc]] += uses[places[arc]] * weights[arc]
    return totals


def forward_backward(
    arcs: tuple, columns: np.ndarray, slots: np.ndarray, batch: tuple, counts: np.ndarray
) -> np.ndarray:
    """Add state `i`'s posteriors to column `slots[i]`, and arc uses to `counts`. Returns log-likelihoods.

    `batch` is the joined sequences' log-likelihoods, their offsets, and zeros for the posteriors.
    """
    (frames, offsets, posteriors), totals = batch, _passes(arcs, columns, slots, batch, counts)
    # In Python, so that the exact kernel is compiled only if it is needed.
    for sequence in np.isnan(totals).nonzero()[0]:
        own = slice(*offsets[sequence : sequence + 2])
        totals[sequence] = exact.forward_backward(arcs, columns, slots, frames[own], posteriors[own], counts)
    return totals
