"""Other classifiers on our hand features or embedding.

Each takes training examples and returns a function of recordings.
"""

import logging
import warnings
from collections.abc import Callable, Sequence

import numpy as np
from numba import njit
from sklearn.ensemble import ExtraTreesClassifier

from signtrellis.app.recognition.config import ModelConfig
from signtrellis.app.recognition.observations import observe, stream_layout, trimmed
from signtrellis.app.recognition.pretrained import shipped_encoder
from signtrellis.app.types import Example
from signtrellis.features.recording import Recording

# With one example a sign, scikit-learn suspects a regression problem, once for each tree.
warnings.filterwarnings("ignore", "The number of unique classes")

LAYOUT = stream_layout(ModelConfig(), None)
Classifier = Callable[[Sequence[Recording]], list[str]]


def rows_of(recording: Recording) -> np.ndarray:
    rows = trimmed(observe(recording))
    return rows if len(rows) else np.full((1, LAYOUT.width), np.nan, np.float32)


class Features:
    """Standardises rows. A missing hand becomes the mean, and a flag says that it was missing."""

    def __init__(self, clips: Sequence[np.ndarray]) -> None:
        rows = np.ma.masked_invalid(np.concatenate(clips))
        self.mean, self.scale = rows.mean(axis=0).filled(0), rows.std(axis=0).filled(1) + 1e-2

    def __call__(self, rows: np.ndarray) -> np.ndarray:
        flags = 2 * np.isfinite(rows[:, LAYOUT.firsts])
        return np.hstack([np.nan_to_num((rows - self.mean) / self.scale), flags]).astype(np.float32)


class Embeddings:
    """Turns rows into the encoder's embeddings, scaled to a variance of about one."""

    def __init__(self, clips: Sequence[np.ndarray]) -> None:
        self.encoder = shipped_encoder()[0]

    def __call__(self, rows: np.ndarray) -> np.ndarray:
        return self.encoder.embed(rows[:, None])[:, 0] * self.encoder.width**0.5


Reader = type[Features | Embeddings]


def summary(rows: np.ndarray, parts: int = 4) -> np.ndarray:
    """A fixed-length vector: the mean of each part in time, and the mean and spread of the whole."""
    stretched = rows[np.linspace(0, len(rows) - 1, 8 * parts).round().astype(int)]
    return np.r_[stretched.reshape(parts, 8, -1).mean(axis=1).ravel(), rows.mean(axis=0), rows.std(axis=0)]


def _prepared(
    examples: Sequence[Example], reader: Reader
) -> tuple[Features | Embeddings, list[np.ndarray], np.ndarray]:
    clips = [rows_of(example.recording) for example in examples]
    fill = reader(clips)
    return fill, [fill(clip) for clip in clips], np.array([example.signs[0] for example in examples])


def extra_trees(examples: Sequence[Example], reader: Reader) -> Classifier:
    fill, clips, labels = _prepared(examples, reader)
    trees = ExtraTreesClassifier(300, random_state=0).fit([summary(clip) for clip in clips], labels)
    return lambda recordings: trees.predict([summary(fill(rows_of(it))) for it in recordings]).tolist()


@njit
def _warped_costs(costs: np.ndarray, bounds: np.ndarray) -> np.ndarray:
    totals = np.empty(len(bounds) - 1)
    for clip in range(len(totals)):
        own = costs[:, bounds[clip] : bounds[clip + 1]]
        table = np.full((own.shape[0] + 1, own.shape[1] + 1), np.inf)
        table[0, 0] = 0
        for i in range(own.shape[0]):
            for j in range(own.shape[1]):
                table[i + 1, j + 1] = own[i, j] + min(
                    table[i, j] + own[i, j], table[i, j + 1], table[i + 1, j]
                )
        totals[clip] = table[-1, -1] / (own.shape[0] + own.shape[1])
    return totals


def dtw(examples: Sequence[Example], reader: Reader) -> Classifier:
    """The nearest neighbour under symmetric dynamic time warping, by cosine distance."""
    fill, clips, labels = _prepared(examples, reader)

    def directions(rows: np.ndarray) -> np.ndarray:
        return rows / (np.linalg.norm(rows, axis=1, keepdims=True) + 1e-6)

    known, bounds = directions(np.concatenate(clips)), np.cumsum([0, *map(len, clips)])
    return lambda recordings: [
        labels[_warped_costs(1 - directions(fill(rows_of(it))) @ known.T, bounds).argmin()]
        for it in recordings
    ]


def hmmlearn(examples: Sequence[Example], reader: Reader, n_states: int = 8) -> Classifier:
    """A diagonal left-to-right HMM for each sign, from an even split, with priors against collapse."""
    from hmmlearn.hmm import GaussianHMM

    logging.getLogger("hmmlearn").setLevel(logging.ERROR)
    fill, clips, labels = _prepared(examples, reader)
    moves = sum(share * np.eye(n_states, k=step) for step, share in enumerate((0.6, 0.3, 0.1)))
    models = {}
    for sign in np.unique(labels):
        own = [clips[index] for index in np.flatnonzero(labels == sign)]
        even = np.mean([summary(clip, n_states) for clip in own], axis=0).reshape(n_states + 2, -1)[:n_states]
        priors = {"means_prior": even, "means_weight": 0.5, "covars_prior": 15.0, "covars_weight": 31}
        model = GaussianHMM(n_states, n_iter=3, params="mc", init_params="", **priors)
        model.startprob_, model.transmat_ = moves[0], moves / moves.sum(axis=1, keepdims=True)
        model.means_, model.covars_ = even.astype(float), np.full(even.shape, 0.5)
        models[sign] = model.fit(np.concatenate(own), list(map(len, own)))

    def name(rows: np.ndarray) -> str:
        return max(models, key=lambda sign: models[sign].score(rows))

    return lambda recordings: [name(fill(rows_of(it))) for it in recordings]


def _jittered(recording: Recording, random: np.random.Generator) -> Recording:
    """The hands turned, stretched and moved a little against the face."""
    hands = recording.hands.copy()
    hands[..., :2] = hands[..., :2] @ (np.eye(2) + random.normal(0, 0.08, (2, 2))) + random.normal(
        0, 0.015, 2
    )
    return Recording(recording.time * random.uniform(0.8, 1.25), hands, recording.face)


def cnn(
    examples: Sequence[Example],
    reader: Reader = Features,
    length: int = 24,
    copies: int = 6,
    epochs: int = 50,
) -> Classifier:
    """Three temporal convolutions, trained on clips jittered in space, cropped in time and partly masked."""
    import torch
    from torch import nn

    torch.manual_seed(0)
    random = np.random.default_rng(0)
    fill, clips, labels = _prepared(examples, reader)
    signs, targets = np.unique(labels, return_inverse=True)
    clips += [fill(rows_of(_jittered(it.recording, random))) for _ in range(copies - 1) for it in examples]

    def batch(chosen: Sequence[np.ndarray], crop: float) -> torch.Tensor:
        spans = [np.linspace(random.uniform(0, crop), 1 - random.uniform(0, crop), length) for _ in chosen]
        steps = [
            clip[(span * (len(clip) - 1)).round().astype(int)]
            for clip, span in zip(chosen, spans, strict=True)
        ]
        return torch.from_numpy(np.stack(steps)).transpose(1, 2)

    layers: list[nn.Module] = [nn.Dropout(0.2)]
    for inputs, dilation in ((clips[0].shape[1], 1), (128, 2), (128, 3)):
        layers += [
            nn.Conv1d(inputs, 128, 3, padding="same", dilation=dilation),
            nn.BatchNorm1d(128),
            nn.GELU(),
        ]
    network = nn.Sequential(
        *layers, nn.AdaptiveAvgPool1d(2), nn.Flatten(), nn.Dropout(0.3), nn.Linear(256, len(signs))
    )
    n_batches = max(300, epochs * len(examples) // 32)
    optimiser = torch.optim.AdamW(network.parameters(), weight_decay=0.05)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, 3e-3, total_steps=n_batches)
    for _ in range(n_batches):
        chosen = random.integers(len(clips), size=32)
        outputs = network(batch([clips[index] for index in chosen], 0.2))
        loss = nn.functional.cross_entropy(
            outputs, torch.from_numpy(targets[chosen % len(examples)]), label_smoothing=0.1
        )
        optimiser.zero_grad()
        loss.backward()
        optimiser.step()
        schedule.step()
    network.eval()

    def classify(recordings: Sequence[Recording]) -> list[str]:
        with torch.no_grad():
            return signs[network(batch([fill(rows_of(it)) for it in recordings], 0)).argmax(dim=1)].tolist()

    return classify
