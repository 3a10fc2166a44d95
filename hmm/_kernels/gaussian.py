"""The per-feature arithmetic of Gaussian emissions, which NumPy's call overhead would dominate on small data.

A prepared frame is the standardised features (zero where missing), a flag for each stream that was seen,
and a one. Tables and sums have the same layout, but if covariances are diagonal the squared features follow
the features. Not storing the squares halves the memory to read. `bounds` are the streams' edges.
"""

import numpy as np

from ..jit import allocating_kernel, summing

LOG_TWO_PI = float(np.log(2 * np.pi))


@allocating_kernel
def prepare(
    observations: np.ndarray, centre: np.ndarray, scale: np.ndarray, bounds: np.ndarray, prepared: np.ndarray
) -> tuple:
    """Fill in `prepared`. Returns how many streams were missing, and whether all else was finite."""
    flags, shrink, n_missing, n_huge = len(centre), 1 / scale, 0, 0
    for frame in range(len(observations)):
        for stream in range(len(bounds) - 1):
            features = range(np.uint64(bounds[stream]), np.uint64(bounds[stream + 1]))
            seen = True
            for feature in features:
                seen &= not np.isnan(observations[frame, feature])
            prepared[frame, flags + stream] = seen
            n_missing += not seen
            for feature in features:
                value = (observations[frame, feature] - centre[feature]) * shrink[feature] if seen else 0.0
                prepared[frame, feature] = value
                n_huge += abs(value) > 1e150
        prepared[frame, -1] = 1.0
    return n_missing, n_huge == 0


@summing
def _added(sums: tuple, x: float, y: tuple) -> tuple:
    return sums[0] + x * y[0], sums[1] + x * y[1], sums[2] + x * y[2], sums[3] + x * y[3]


@allocating_kernel
def densities(frames: np.ndarray, table: np.ndarray) -> np.ndarray:
    """The (frames, rows) products of frames and table, three by four at a time: twice as fast as BLAS."""
    result, n = np.empty((len(frames), len(table))), np.uint64(table.shape[1] - frames.shape[1])
    for t in range(0, len(frames), 3):
        u, v = min(t + 1, len(frames) - 1), min(t + 2, len(frames) - 1)
        for a in range(0, len(table), 4):
            b, c, d = min(a + 1, len(table) - 1), min(a + 2, len(table) - 1), min(a + 3, len(table) - 1)
            x = y = z = 0.0, 0.0, 0.0, 0.0
            for k in range(n):
                p, q, r = frames[t, k], frames[u, k], frames[v, k]
                w = table[a, k], table[b, k], table[c, k], table[d, k]
                x, y, z = _added(x, p, w), _added(y, q, w), _added(z, r, w)
                w = table[a, n + k], table[b, n + k], table[c, n + k], table[d, n + k]
                x, y, z = _added(x, p * p, w), _added(y, q * q, w), _added(z, r * r, w)
            for k in range(n, np.uint64(frames.shape[1])):
                w = table[a, n + k], table[b, n + k], table[c, n + k], table[d, n + k]
                x, y, z = _added(x, frames[t, k], w), _added(y, frames[u, k], w), _added(z, frames[v, k], w)
            result[t, a], result[t, b], result[t, c], result[t, d] = x
            result[u, a], result[u, b], result[u, c], result[u, d] = y
            result[v, a], result[v, b], result[v, c], result[v, d] = z
    return result


@allocating_kernel
def add_frames(sums: np.ndarray, frames: np.ndarray, columns: np.ndarray, shares: np.ndarray) -> None:
    """Add the frames, weighted by (frames, columns * components) shares, four at a time."""
    rows, n = sums.reshape(-1, sums.shape[2]), np.uint64(sums.shape[2] - frames.shape[1])
    targets = (columns[:, None] * sums.shape[1] + np.arange(sums.shape[1])).ravel().astype(np.uint64)
    for t in range(0, len(frames), 4):
        u, v, w = min(t + 1, len(frames) - 1), min(t + 2, len(frames) - 1), min(t + 3, len(frames) - 1)
        for index, row in enumerate(targets):
            a, b = shares[t, index], shares[u, index] * (u > t)
            c, d = shares[v, index] * (v > u), shares[w, index] * (w > v)
            if a + b + c + d <= 1e-14:
                continue
            for k in range(n):
                p, q, r, s = frames[t, k], frames[u, k], frames[v, k], frames[w, k]
                rows[row, k] += a * p + b * q + c * r + d * s
                rows[row, n + k] += a * p * p + b * q * q + c * r * r + d * s * s
            for k in range(n, np.uint64(frames.shape[1])):
                rows[row, n + k] += a * frames[t, k] + b * frames[u, k] + c * frames[v, k] + d * frames[w, k]


@allocating_kernel
def m_step(sums: np.ndarray, bounds: np.ndarray, prior: tuple, squares: bool, old: tuple) -> tuple:
    """New means, diagonal variances, mixture weights and seen probabilities from summed prepared frames.

    Whatever has neither frames nor a prior keeps its old value.
    """
    mean_prior, variance_prior, weight_prior, floor = prior
    means, variances, weights, seen = old[0].copy(), old[1].copy(), old[2].copy(), old[3].copy()
    n_columns, n_components, n_features = means.shape
    flags = n_features * (1 + squares)
    for column in range(n_columns):
        visits = sums[column, :, -1].sum()
        if visits + weight_prior > 0:
            for component in range(n_components):
                share = sums[column, component, -1] + weight_prior
                weights[column, component] = share / (visits + n_components * weight_prior)
            for stream in range(seen.shape[1]):
                share = sums[column, :, flags + stream].sum() + weight_prior
                seen[column, stream] = min(1.0, share / (visits + 2 * weight_prior))
        for component in range(n_components):
            for stream in range(len(bounds) - 1):
                count = sums[column, component, flags + stream]
                if count + mean_prior <= 0:
                    continue
                for feature in range(np.uint64(bounds[stream]), np.uint64(bounds[stream + 1])):
                    first = sums[column, component, feature]
                    means[column, component, feature] = mean = first / (count + mean_prior)
                    if squares and count + variance_prior > 0:
                        scatter = sums[column, component, np.uint64(n_features) + feature] - first * mean
                        variance = (scatter + variance_prior) / (count + variance_prior)
                        variances[column, component, feature] = max(variance, floor)
    return means, variances, weights, seen


@allocating_kernel
def coefficients(
    parameters: tuple,
    pulls: np.ndarray,
    bounds: np.ndarray,
    prior: tuple,
    log_scales: np.ndarray,
    squares: bool,
) -> tuple:
    """What a prepared frame is multiplied by to give each component's log density, and the log prior.

    `pulls` is precision times mean. The variances multiply up to the covariance's determinant. Unless
    `squares`, the terms that are quadratic in the frame, and the covariances' prior, are left out.
    """
    mean_prior, variance_prior, weight_prior, _ = prior
    means, variances, weights, seen = parameters
    n_columns, n_components, n_features = means.shape
    flags = n_features * (1 + squares)
    table, log_prior = np.empty((n_columns, n_components, flags + len(bounds))), 0.0
    for column in range(n_columns):
        for component in range(n_components):
            row = table[column, component]
            # A zero probability is kept finite, so that multiplying it by a zero flag gives zero.
            row[-1] = np.log(max(weights[column, component], 1e-300))
            log_prior += weight_prior * row[-1]
            for stream in range(len(bounds) - 1):
                distance, trace, log_determinant, product = 0.0, 0.0, 0.0, 1.0
                for feature in range(np.uint64(bounds[stream]), np.uint64(bounds[stream + 1])):
                    row[feature] = pulls[column, component, feature]
                    distance += row[feature] * means[column, component, feature]
                    variance = variances[column, component, feature]
                    product *= variance
                    if not 1e-100 < product < 1e100:
                        log_determinant, product = log_determinant + np.log(product), 1.0
                    if squares:
                        row[np.uint64(n_features) + feature] = -0.5 / variance
                        trace += 1 / variance
                log_determinant += np.log(product)
                size = bounds[stream + 1] - bounds[stream]
                row[flags + stream] = (
                    -0.5 * (distance + log_determinant + size * LOG_TWO_PI) - log_scales[stream]
                )
                log_prior -= 0.5 * (
                    mean_prior * distance + squares * variance_prior * (log_determinant + trace)
                )
            for stream in range(seen.shape[1]):
                present = np.log(max(seen[column, stream], 1e-300))
                absent = np.log(max(1 - seen[column, stream], 1e-300))
                row[flags + stream] += present - absent
                row[-1] += absent
                log_prior += weight_prior * (present + absent) / n_components
    return table, log_prior
