"""Find a face as six parts joined by springs. Each part's variable is its place in the photograph.

A detector for each part is learned from 100 other faces (Labeled Faces in the Wild, Huang et al.).
They see too little to be sure alone. The photograph, of Eileen Collins, is NASA's.
"""

import matplotlib.pyplot as plt
import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from skimage import color, data, transform
from sklearn.linear_model import LogisticRegression

from signtrellis.hmm.graphs import FactorGraph, map_assignment

# Each part's (row, column) in the mean face, and in the photograph. Both are model-labelled.
PARTS = {
    "nose": ((14, 10), (127, 224)),
    "right eye": ((8, 6), (101, 203)),
    "left eye": ((8, 15), (103, 247)),
    "right lip corner": ((17, 7), (140, 204)),
    "left lip corner": ((17, 14), (142, 244)),
    "chin": ((22, 10), (172, 222)),
}
SPRINGS = [("nose", part) for part in PARTS if part != "nose"]
SCALE = 5  # pixels of the photograph to one of the mean face
RADIUS = 3  # of the patch that a detector sees
CANDIDATES = 1000  # each part's best-matching places, from anywhere in the photograph
STIFFNESS = 0.5


def patches(image: np.ndarray) -> np.ndarray:
    """The patch around each pixel, as (rows, columns, values), with brightness and contrast taken out."""
    around = sliding_window_view(np.pad(image, RADIUS, "edge"), (2 * RADIUS + 1,) * 2).reshape(
        *image.shape, -1
    )
    return (around - around.mean(axis=-1, keepdims=True)) / (around.std(axis=-1, keepdims=True) + 0.02)


photograph = data.astronaut()
searched = patches(transform.downscale_local_mean(color.rgb2gray(photograph)[:510, :510], SCALE))
faces, backgrounds = np.split(data.lfw_subset(), 2)
face_patches = np.array([patches(face) for face in faces])
clutter = np.concatenate(
    [patches(image)[3::3, 3::3].reshape(-1, searched.shape[-1]) for image in backgrounds]
)

graph, places = FactorGraph(), {}
for part, ((row, column), _) in PARTS.items():
    examples = np.concatenate([face_patches[:, row, column], clutter])
    detector = LogisticRegression(C=0.1).fit(examples, np.arange(len(examples)) < len(faces))
    log_odds = searched @ detector.coef_[0]
    best = np.argsort(-log_odds, axis=None)[:CANDIDATES]
    places[part] = np.column_stack(np.unravel_index(best, log_odds.shape))
    graph.add_variable(part, states=CANDIDATES)
    graph.add_factors([part], energies=-log_odds.flat[best])
alone = map_assignment(graph)

for parent, child in SPRINGS:
    rest = np.subtract(PARTS[child][0], PARTS[parent][0])
    stretch = places[child] - places[parent][:, None] - rest
    graph.add_factors([parent, child], energies=STIFFNESS * (stretch**2).sum(axis=-1))
together = map_assignment(graph)

figure, axes = plt.subplots(1, 3, figsize=(10.5, 4.2), layout="constrained")
axes[0].imshow(faces.mean(axis=0), cmap="gray")
axes[0].set_title("The model: a mean face and springs")
shown = [{part: np.array(place) for part, (place, _) in PARTS.items()}]
print("Mean distance from the parts' true places:")
for axis, name, result in zip(
    axes[1:], ["Each part alone", "Parts in a tree"], [alone, together], strict=True
):
    found = {part: places[part][result[part]] * SCALE + SCALE // 2 for part in PARTS}
    error = np.mean([np.linalg.norm(found[part] - truth) for part, (_, truth) in PARTS.items()])
    print(f"  {name}: {error:.1f} pixels")
    axis.imshow(photograph)
    axis.set_title(f"{name}: {error:.1f} px off")
    shown.append(found)

for axis, points in zip(axes, shown, strict=True):
    for spring in SPRINGS if axis is not axes[1] else []:
        axis.plot(*np.transpose([points[part][::-1] for part in spring]), color="white", linewidth=1.5)
    for part, (row, column) in points.items():
        axis.scatter(column, row, s=45, edgecolor="white", zorder=3, label=part if axis is axes[0] else None)
    axis.set_axis_off()
figure.legend(loc="outside lower center", ncols=len(PARTS), frameon=False)
figure.savefig("pictorial_structure.png")
