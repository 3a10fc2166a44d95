"""Depth from a stereo pair. Each pixel's variable is its disparity; only the edges between them differ.

The Middlebury 2014 "Motorcycle" pair (Scharstein et al.) comes with measured disparities to score against.
"""

import matplotlib.pyplot as plt
import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.csgraph import minimum_spanning_tree
from skimage import data
from skimage.transform import downscale_local_mean

from signtrellis.hmm.graphs import FactorGraph, chain_edges, grid_edges, map_assignment

DISPARITIES = np.arange(32)

full_left, full_right, full_truth = data.stereo_motorcycle()
left, right = (downscale_local_mean(image[:, :740], (2, 2, 1)) for image in (full_left, full_right))
truth = full_truth[::2, :740:2] / 2


def mismatch(disparity: int) -> np.ndarray:
    """How unlike its match each pixel is in colour and slope, capped because some have no match."""
    difference = left - right[:, np.maximum(np.arange(right.shape[1]) - disparity, 0)]
    colour, slope = np.abs(difference).mean(axis=-1), np.abs(np.gradient(difference, axis=1)).mean(axis=-1)
    return np.minimum(colour, 20) / 4 + np.minimum(slope, 5)


def tree_of_similar_neighbours(pixels: np.ndarray) -> np.ndarray:
    """Keep the grid's edges between the most alike colours, where depth is least likely to jump."""
    first, second = grid_edges(pixels).T.astype(np.int32)
    colours = left.reshape(-1, 3)
    contrast = 1 + np.linalg.norm(colours[first] - colours[second], axis=1)  # zero would mean no edge
    tree = minimum_spanning_tree(csr_array((contrast, (first, second)), shape=(pixels.size, pixels.size)))
    return np.column_stack(tree.nonzero())


matching = FactorGraph()
pixels = matching.add_variables(truth.shape, states=len(DISPARITIES))
matching.add_factors(pixels[..., None], energies=np.stack([mismatch(d) for d in DISPARITIES], axis=-1))
smoothness = 5 * np.minimum(np.abs(DISPARITIES[:, None] - DISPARITIES), 4)

figure, axes = plt.subplots(2, 3, figsize=(10.5, 5.2), layout="constrained")
style = {"cmap": plt.get_cmap("viridis").with_extremes(bad="white"), "vmin": 0, "vmax": DISPARITIES[-1]}
for axis, image, title in zip(axes[0], [left, right], ["Left image", "Right image"], strict=False):
    axis.imshow(image / 255)
    axis.set_title(title)
axes[0, 2].imshow(truth, **style)
axes[0, 2].set_title("Measured disparity (white: unknown)")

structures = {
    "Independent pixels": np.empty((0, 2), int),
    "Scanlines as chains": chain_edges(pixels),
    "One tree": tree_of_similar_neighbours(pixels),
}
print("Pixels whose disparity is wrong by more than 1:")
for axis, (name, edges) in zip(axes[1], structures.items(), strict=True):
    graph = matching.copy()
    graph.add_factors(edges, energies=smoothness)
    disparity = map_assignment(graph)[pixels]
    wrong = np.mean(np.abs(disparity - truth)[np.isfinite(truth)] > 1)
    print(f"  {name}: {wrong:.1%}")
    axis.imshow(disparity, **style)
    axis.set_title(f"{name}: {wrong:.1%} wrong")

for axis in axes.flat:
    axis.set_axis_off()
figure.savefig("stereo.png")
