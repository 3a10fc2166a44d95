"""Label blocks of a photograph as motorcycle or not: a classifier for each block, and a Potts prior.

The photograph is from the Middlebury 2014 stereo set (Scharstein et al.). Its measured depth gives the truth.
"""

import matplotlib.pyplot as plt
import numpy as np
from skimage import color, data, filters
from skimage.util import view_as_blocks
from sklearn.ensemble import ExtraTreesClassifier

from signtrellis.hmm.graphs import FactorGraph, gibbs_sample, grid_edges, loopy_max_product, loopy_sum_product

BLOCK = 8
POTTS = 1.0  # the cost of two neighbours that differ


def blocks(image: np.ndarray) -> np.ndarray:
    """Cut an image into (rows, columns, the block's pixels)."""
    cut = view_as_blocks(image, (BLOCK, BLOCK))
    return cut.reshape(*cut.shape[:2], -1)


photograph, _, disparity = (array[:496, :736] for array in data.stereo_motorcycle())
measured = np.isfinite(disparity)
floor = 0.176 * np.arange(len(disparity))[:, None] - 28  # just above the floor's disparity in each row
motorcycle = measured & (disparity > np.maximum(floor, 30))
truth = blocks(motorcycle).sum(axis=-1) > blocks(measured).sum(axis=-1) / 2

# The classifier sees colour and texture, never position, and learns from a tenth of the blocks.
lab = color.rgb2lab(photograph)
channels = [blocks(channel) for channel in (*lab.transpose(2, 0, 1), filters.sobel(lab[..., 0]))]
features = np.stack([summary(channel, axis=-1) for channel in channels for summary in (np.mean, np.std)], -1)
taught = np.random.default_rng(0).random(truth.shape) < 0.1
classifier = ExtraTreesClassifier(min_samples_leaf=2, class_weight="balanced", random_state=0)
classifier.fit(features[taught], truth[taught])
alone = classifier.predict_proba(features.reshape(truth.size, -1)).reshape(*truth.shape, 2)

graph = FactorGraph()
labels = graph.add_variables(truth.shape, states=2)
graph.add_factors(labels[..., None], potentials=alone.clip(0.02, 0.98))
graph.add_factors(grid_edges(labels), energies=POTTS * (1 - np.eye(2)))

best, marginals = loopy_max_product(graph), loopy_sum_product(graph)
for name, run in [("Max-product", best), ("Sum-product", marginals)]:
    print(
        f"{name} {'converged' if run.converged else 'had not converged'} after {run.iterations} iterations."
    )
estimates = {
    "Each block alone": alone[..., 1],
    "MAP by max-product": best[labels],
    "Marginals by sum-product": marginals[labels][..., 1],
    "Marginals by Gibbs": gibbs_sample(graph, random_state=0).marginals(labels)[..., 1],
}

figure, axes = plt.subplots(2, 3, figsize=(10.5, 5.2), layout="constrained")
panels = {"Photograph": photograph, "Truth, from measured depth": truth}
print("Blocks labelled wrongly, of those the classifier was not taught:")
for name, estimate in estimates.items():
    wrong = np.mean(((estimate > 0.5) != truth)[~taught])
    print(f"  {name}: {wrong:.1%}")
    panels[f"{name}: {wrong:.1%} wrong"] = estimate
for axis, (title, panel) in zip(axes.flat, panels.items(), strict=True):
    shades = axis.imshow(panel, cmap="magma", vmin=0, vmax=1)
    axis.set_title(title, fontsize=11)
    axis.set_axis_off()
figure.colorbar(shades, ax=axes, label="probability of motorcycle", shrink=0.7, pad=0.01)
figure.savefig("segmentation.png")
