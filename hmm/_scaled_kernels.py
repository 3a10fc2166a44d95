"""Forward-backward in plain floating point, which proves its own result or declines.

Every state gets TINY added at every frame, which is more than underflow can take away. The backward
pass then tells how much of the result came from those additions, and that bounds the error.
"""

import numpy as np

from ._jit import inlined, kernel
from ._powers import power_of_two, split

TINY = 1e-140
NEGLIGIBLE = 1e-20


@kernel
def workspace(arcs: tuple, n_states: int, n_frames: int) -> tuple:
    first, _, _, mantissa, exponent, _ = arcs
    weights = np.empty(len(mantissa))
    for arc in range(len(weights)):
        # A weight well above one could magnify what underflow loses, so it spoils the proof on purpose.
        weights[arc] = mantissa[arc] * power_of_two(exponent[arc]) if exponent[arc] < 8 else np.nan
    width = len(first) - 1
    alpha, beta = np.empty((n_frames + 1, width)), np.empty((n_frames + 1, width))
    return (
        weights,
        np.empty((n_frames, n_states)),
        alpha,
        beta,
        np.empty(n_frames + 1),
        np.empty(len(weights)),
    )


@inlined
def _span(begin: int, end: int) -> range:
    """Unsigned indices spare each access the test for a negative one."""
    return range(np.uint64(begin), np.uint64(end))


@kernel
def _forward(arcs: tuple, columns: np.ndarray, frames: np.ndarray, work: tuple) -> float:
    first, source, target, _, _, _ = arcs
    weights, emitted, alpha, _, scales, _ = work
    n_frames, n_states, width = len(frames), len(columns), alpha.shape[1]
    log_total, product = 0.0, 1.0
    for frame in range(n_frames):
        best = -1e300
        for state in range(n_states):
            emitted[frame, state] = value = frames[frame, np.uint64(columns[state])]
            best = value if value > best else best
        for state in range(n_states):
            emitted[frame, state] -= best
        log_total += best
    flat = emitted.ravel()
    for index in range(n_frames * n_states):
        mantissa, exponent = split(flat[index])
        flat[index] = mantissa * power_of_two(exponent)

    alpha[: n_frames + 1].ravel()[:] = 0.0
    alpha[0, width - 2] = scales[0] = 1.0
    for frame in range(n_frames + 1):
        for arc in _span(first[n_states], first[width - (frame < n_frames)]):
            alpha[frame, target[arc]] += alpha[frame, source[arc]] * weights[arc]
        if frame == n_frames:
            break
        total, scale = 0.0, scales[frame]
        for state in range(n_states):
            begin, end, arriving = first[state], first[state + 1], 0.0
            # A constant count lets the compiler unroll the loop for the usual state of a chain.
            if end == begin + 3:
                for offset in range(3):
                    arriving += alpha[frame, source[begin + offset]] * weights[begin + offset]
            else:
                for arc in _span(begin, end):
                    arriving += alpha[frame, source[arc]] * weights[arc]
            emitted[frame, state] = factor = emitted[frame, state] * scale
            alpha[frame + 1, state] = value = arriving * factor + TINY
            total += value
        scales[frame + 1] = 1 / total
        if not 1e-100 < product < 1e100:
            log_total, product = log_total + np.log(product), 1.0
        product /= scale
    return log_total + np.log(product) + np.log(alpha[n_frames, width - 1])


@kernel
def _backward(arcs: tuple, n_frames: int, work: tuple) -> float:
    """Leaves the posteriors where the emissions were. Returns a bound on the relative error."""
    first, source, target, _, _, _ = arcs
    weights, emitted, alpha, beta, _, uses = work
    n_states, width = emitted.shape[1], alpha.shape[1]
    uses[:] = 0.0
    beta[: n_frames + 1].ravel()[:] = 0.0
    beta[n_frames, width - 1] = exposure = 1 / alpha[n_frames, width - 1]
    for remaining in range(n_frames + 1):
        row = np.uint64(n_frames - remaining)
        for arc in range(np.int64(first[width - (remaining > 0)]) - 1, np.int64(first[n_states]) - 1, -1):
            exposure += beta[row, target[arc]]
            beta[row, source[arc]] += beta[row, target[arc]] * weights[arc]
            uses[arc] += beta[row, target[arc]] * alpha[row, source[arc]]
        if row == 0:
            break
        frame = row - np.uint64(1)
        for state in range(n_states):
            onward, begin, end = beta[row, state], first[state], first[state + 1]
            exposure += onward
            passed = onward * emitted[frame, state]
            emitted[frame, state] = onward * alpha[row, state]
            if passed < 1e-60:
                continue
            if end == begin + 3:
                for offset in range(3):
                    uses[begin + offset] += passed * alpha[frame, source[begin + offset]]
                    beta[frame, source[begin + offset]] += passed * weights[begin + offset]
            else:
                for arc in _span(begin, end):
                    uses[arc] += passed * alpha[frame, source[arc]]
                    beta[frame, source[arc]] += passed * weights[arc]
    return exposure * TINY


@kernel
def forward_backward(
    arcs: tuple,
    columns: np.ndarray,
    slots: np.ndarray,
    frames: np.ndarray,
    work: tuple,
    posteriors: np.ndarray,
    counts: np.ndarray,
) -> float:
    """One sequence's log-likelihood; or NaN, with nothing added, if its range was too great."""
    weights, smoothed, _, _, _, uses = work
    log_total = _forward(arcs, columns, frames, work)
    if not (np.isfinite(log_total) and _backward(arcs, len(frames), work) < NEGLIGIBLE):
        return np.nan
    for frame in range(len(frames)):
        for state in range(len(slots)):
            posterior = smoothed[frame, state]
            posteriors[frame, np.uint64(slots[state])] += posterior if posterior > NEGLIGIBLE else 0.0
    for arc in range(len(uses)):
        counts[arcs[5][arc]] += uses[arc] * weights[arc]
    return log_total
