"""Dynamic time warping, with the slope limits of Itakura (1975)."""

import numpy as np


def warp(distances: np.ndarray, bend: float = 0.3, edge: float = 0.1) -> np.ndarray:
    """The step of a clip that matches each step of a reference, from (..., reference, clip) distances.

    The clip advances by one step, or by none or two at the cost `bend`. Each of its steps that is left out at
    either end costs `edge`.
    """
    *batch, n_reference, n_clip = distances.shape
    distances, ends = distances.reshape(-1, n_reference, n_clip), edge * np.arange(n_clip)
    totals, advances = distances[:, 0] + ends, np.zeros(distances.shape, np.int8)
    ways = np.full((3, *totals.shape), np.inf)
    for step in range(1, n_reference):
        ways[0], ways[1, :, 1:], ways[2, :, 2:] = totals + bend, totals[:, :-1], totals[:, :-2] + bend
        advances[:, step], totals = ways.argmin(axis=0), ways.min(axis=0) + distances[:, step]
    path, each = np.empty(distances.shape[:2], int), np.arange(len(distances))
    path[:, -1] = (totals + ends[::-1]).argmin(axis=1)
    for step in range(n_reference - 1, 0, -1):
        path[:, step - 1] = path[:, step] - advances[each, step, path[:, step]]
    return path.reshape(*batch, n_reference)
