"""Outline coins with closed snakes. Each variable is the contour's radius along one ray from a centre.

A ring is a loop, but fixing one point cuts it into a chain. So dynamic programming runs on one chain for
each radius of the first ray, and the best of those is the exact optimum. Photograph: Brooklyn Museum.
"""

import matplotlib.pyplot as plt
import numpy as np
from scipy import ndimage
from skimage import data, filters, measure, segmentation

from signtrellis.hmm.graphs import FactorGraph, chain_edges, map_assignment

ANGLES = np.linspace(0, 2 * np.pi, 60, endpoint=False)
RAYS = np.column_stack([np.sin(ANGLES), np.cos(ANGLES)])
RADII = np.arange(8, 42)
STEP = np.abs(RADII[:, None] - RADII)
BENDING = np.where(STEP <= 2, 3.0 * STEP**2, np.inf)

image = data.coins().astype(float)
smooth = filters.gaussian(image, 1)


def closed_snake(costs: np.ndarray) -> np.ndarray:
    """Return the index of the best radius on each ray, given (rays, radii) costs."""
    chain = FactorGraph()
    points = chain.add_variables(len(RAYS) + 1, states=len(RADII))  # the last repeats the first
    chain.add_factors(points[:-1, None], energies=costs)
    chain.add_factors(chain_edges(points), energies=BENDING)
    rings = (map_assignment(chain.given(points[[0, -1]], start)) for start in range(len(RADII)))
    return min(rings, key=lambda ring: ring.energy)[points[:-1]]


# A watershed, a different method, supplies the outlines to compare with.
markers = np.select([image < 30, image > 150], [1, 2])
regions = ndimage.binary_fill_holes(segmentation.watershed(filters.sobel(image), markers) == 2)
coins = [region for region in measure.regionprops(measure.label(regions)) if region.area > 200]

figure, axes = plt.subplots(1, 2, figsize=(10.5, 4.5), layout="constrained")
distances = {"Strongest edge on each ray": [], "Closed snake": []}
for coin in coins:
    centre = np.round(np.divide(coin.centroid, 10)) * 10  # as rough as a click
    samples = centre + RADII[:, None] * RAYS[:, None]
    brightness = ndimage.map_coordinates(smooth, samples.transpose(2, 0, 1), order=1, mode="nearest")
    costs = np.gradient(brightness, axis=1)  # lowest where bright metal gives way to dark cloth
    outline = max(measure.find_contours(np.pad(coin.image, 1)), key=len) + coin.bbox[:2] - 1
    for axis, name, chosen in zip(axes, distances, [costs.argmin(axis=1), closed_snake(costs)], strict=True):
        contour = samples[np.arange(len(RAYS)), chosen]
        distances[name].extend(np.linalg.norm(contour[:, None] - outline, axis=-1).min(axis=1))
        axis.fill(*contour.T[::-1], fill=False, edgecolor="orange", linewidth=1.3)
        axis.plot(*centre[::-1], "+", color="red")

print(f"Contour points more than 2 pixels from the watershed's outline, on {len(coins)} coins:")
for axis, (name, distance) in zip(axes, distances.items(), strict=True):
    astray = np.mean(np.array(distance) > 2)
    print(f"  {name}: {astray:.1%}")
    axis.imshow(image, cmap="gray")
    axis.set_title(f"{name}: {astray:.1%} astray")
    axis.set_axis_off()
figure.savefig("snake.png")
