"""Measure the range of each channel inside the hand network, which the tracker needs to run it in 8 bits.

python -m pretraining.hand_activations

The pictures are drawn, so no recording of a person goes into the result. Needs the `test` extra.
"""

import numpy as np

from signtrellis.features.io.archive import write_arrays
from signtrellis.features.io.opencv import cv2
from signtrellis.features.tracker import weights
from signtrellis.features.tracker.graph import Graph
from signtrellis.features.tracker.quantisation import HAND_ACTIVATIONS, Activations
from signtrellis.features.tracker.runtime import TfliteModel
from tests.drawn_hand import draw_hand

SIDE, PICTURES = 224, 300


def clutter(random: np.random.Generator) -> np.ndarray:
    """Discs and bars of every size over each other, which have the statistics of photographs."""
    picture = np.full((SIDE, SIDE, 3), random.integers(256, size=3), np.uint8)
    for _ in range(random.integers(3, 150)):
        start, end = random.integers(SIDE, size=(2, 2)).tolist()
        colour = random.normal(random.integers(256), 40, 3).clip(0, 255).tolist()
        thickness = 1 + int(SIDE * random.random() ** 3)
        if random.random() < 0.5:
            cv2.circle(picture, start, thickness // 2, colour, -1, cv2.LINE_AA)
        else:
            cv2.line(picture, start, end, colour, max(thickness // 4, 1), cv2.LINE_AA)
    return picture


def drawn_picture(random: np.random.Generator) -> np.ndarray:
    """RGB. Most have a hand, and each has its own focus, exposure and noise."""
    picture = clutter(random)
    if random.random() < 0.75:
        left, *fingers = random.random(6) < 0.5
        place, size, angle = random.normal(0.5, 0.05, 2), random.uniform(0.5, 1), random.normal(0, 25)
        draw_hand(picture, *place, size, left=left, angle=angle, fingers=fingers)
    picture = cv2.GaussianBlur(picture[..., ::-1], (0, 0), random.uniform(0.3, 2.5))
    noise = random.normal(0, random.uniform(0, 4), picture.shape)
    return (picture * random.uniform(0.5, 1.3) + noise).clip(0, 255).astype(np.uint8)


def measure(network: bytes, pictures: list[np.ndarray]) -> dict[int, Activations]:
    """Of each tensor that a convolution reads or writes."""
    graph = Graph(network)
    convolutions = list(filter(graph.is_convolution, graph.operators))
    first = int(convolutions[0].inputs[0])
    graph.outputs = sorted(
        {int(tensor) for it in convolutions for tensor in (it.inputs[0], *it.outputs)} - {first}
    )
    model, seen = TfliteModel(graph.packed(), SIDE), {tensor: [] for tensor in (first, *graph.outputs)}
    for picture in pictures:
        for tensor, flat in zip(seen, (picture / 255, *model(picture)), strict=True):
            values = flat.reshape(-1, graph.shape(tensor)[-1])
            seen[tensor].append((values.min(axis=0), values.max(axis=0), values.mean(axis=0)))
    columns = {tensor: np.swapaxes(rows, 0, 1) for tensor, rows in seen.items()}
    return {
        tensor: Activations(lowest.min(axis=0), highest.max(axis=0), mean.mean(axis=0))
        for tensor, (lowest, highest, mean) in columns.items()
    }


if __name__ == "__main__":
    random = np.random.default_rng(0)
    found = measure(weights.load_weights()[weights.HAND], [drawn_picture(random) for _ in range(PICTURES)])
    write_arrays(HAND_ACTIVATIONS, {str(tensor): np.float16(it) for tensor, it in found.items()})
