"""The two matrix products of Baum-Welch, for matrices too thin or too sparse for BLAS to do well."""

import numpy as np

from .jit import summing


@summing
def scores(frames: np.ndarray, rows: np.ndarray) -> np.ndarray:
    """`frames @ rows.T`, two frames by four rows at a time. At the edges some are computed twice."""
    result = np.empty((len(frames), len(rows)))
    last_frame, last_row = len(frames) - 1, len(rows) - 1
    for t in range(0, len(frames), 2):
        u = min(t + 1, last_frame)
        for a in range(0, len(rows), 4):
            b, c, d = min(a + 1, last_row), min(a + 2, last_row), min(a + 3, last_row)
            ta = tb = tc = td = ua = ub = uc = ud = 0.0
            for k in range(frames.shape[1]):
                x, y = frames[t, k], frames[u, k]
                ta, tb, tc, td = (
                    ta + x * rows[a, k],
                    tb + x * rows[b, k],
                    tc + x * rows[c, k],
                    td + x * rows[d, k],
                )
                ua, ub, uc, ud = (
                    ua + y * rows[a, k],
                    ub + y * rows[b, k],
                    uc + y * rows[c, k],
                    ud + y * rows[d, k],
                )
            result[t, a], result[t, b], result[t, c], result[t, d] = ta, tb, tc, td
            result[u, a], result[u, b], result[u, c], result[u, d] = ua, ub, uc, ud
    return result


@summing
def add_weighted(sums: np.ndarray, posteriors: np.ndarray, frames: np.ndarray) -> None:
    """`sums += posteriors.T @ frames`, four frames at a time, skipping the many posteriors that are zero."""
    whole = len(frames) - len(frames) % 4
    for block in range(whole // 4):
        t = 4 * block
        for row in range(len(sums)):
            a, b, c, d = (
                posteriors[t, row],
                posteriors[t + 1, row],
                posteriors[t + 2, row],
                posteriors[t + 3, row],
            )
            if a + b + c + d > 0:
                for k in range(frames.shape[1]):
                    sums[row, k] += (
                        a * frames[t, k] + b * frames[t + 1, k] + c * frames[t + 2, k] + d * frames[t + 3, k]
                    )
    for t in range(whole, len(frames)):
        for row in range(len(sums)):
            for k in range(frames.shape[1]):
                sums[row, k] += posteriors[t, row] * frames[t, k]
