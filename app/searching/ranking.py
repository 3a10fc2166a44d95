"""The second pass: scoring the shortlist with the encoder, and ranking its places."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from ...features.encoder import GAP
from ...features.hand_features import WIDTH
from ...features.recording import Recording
from ..recognition.exemplars import pooled
from ..recognition.observations import any_raised, embedded
from .config import SearchConfig
from .query import Query
from .shortlist import Excerpt, both_ways, excerpts_of, shortlist
from .spotting import spot


class Place(NamedTuple):
    number: int
    """Of its input."""
    start: float
    end: float
    score: float


def budget_for(query: Query, top: int) -> int:
    """The steps to shortlist: room for twice as many places as are wanted."""
    return max(query.config.shortlist, 2 * top * (len(query.rows) + 2 * query.config.context))


def search_recordings(query: Query, recordings: Iterable[Recording], top: int) -> list[Place]:
    """The `top` best places, best first. They don't overlap."""
    return ranked(query, (excerpts_of(query, budget_for(query, top), it) for it in recordings), top)


def ranked(query: Query, inputs: Iterable[list[Excerpt]], top: int) -> list[Place]:
    """The `top` best places in each input's `excerpts_of`. A score of 1 is the example's fit to itself."""
    config, listed = query.config, shortlist(inputs, budget_for(query, top))
    if not listed:
        return []
    # The example comes first, to set the scale. No path crosses a gap, and the encoder forgets across it.
    own = Excerpt(np.zeros(len(query.rows)), query.rows, np.zeros(0))
    numbers, excerpts = zip((-1, own), *listed, strict=True)
    time, rows = _joined([it.time for it in excerpts]), _joined([it.rows for it in excerpts])
    number_at = np.repeat(numbers, [len(it.time) + GAP for it in excerpts])
    rows = embedded(both_ways(rows), query.encoder)
    fits = query.fits(rows) + config.contrast_weight * _contrasts(query, rows[..., :WIDTH])
    fits[np.isnan(time)] = -np.inf

    raised, length = any_raised(rows), len(query.rows)
    (perfect,) = spot(fits[:length], raised[:length], query.duration, 1, config).score
    fits[:length] = -np.inf
    places = spot(fits, raised, query.duration, max(config.compared, top), config)
    steps = [first + np.flatnonzero(raised[first:stop]) for first, stop, *_ in zip(*places, strict=True)]
    scores, embeddings = places.score / max(perfect, 1.0), rows[..., WIDTH : WIDTH + query.encoder.width]
    if steps:
        best = zip(steps[: config.compared], places.hypothesis, strict=False)
        vectors = np.array([pooled(embeddings[own, way, None])[0] for own, way in best])
        scores[: len(vectors)] = _diffused(scores[: len(vectors)], vectors, config)
    return [
        Place(
            int(number_at[steps[it][0]]),
            *time[steps[it][[0, -1]]].round(3).tolist(),
            round(float(scores[it]), 4),
        )
        for it in np.argsort(-scores, kind="stable")[:top]
    ]


def _joined(parts: Sequence[np.ndarray]) -> np.ndarray:
    gap = np.full((GAP, *parts[0].shape[1:]), np.nan, parts[0].dtype)
    return np.concatenate([it for part in parts for it in (part, gap)])


def _contrasts(query: Query, rows: np.ndarray) -> np.ndarray:
    """(steps, 2, states) cosines of features, scaled so that what varies little in this footage counts."""
    seen = np.isfinite(rows)
    counts = np.maximum(seen.sum(axis=(0, 1)), 1).astype(np.float32)
    centred = np.where(seen, rows - np.where(seen, rows, 0).sum(axis=(0, 1)) / counts, 0)
    directions = _unit(centred / (np.sqrt((centred**2).sum(axis=(0, 1)) / counts) + 1e-2))
    parts = np.array_split(directions[: len(query.rows), 0], query.n_states)
    return directions @ _unit(np.array([part.sum(axis=0) for part in parts])).T


def _diffused(scores: np.ndarray, vectors: np.ndarray, config: SearchConfig) -> np.ndarray:
    """Each score drawn towards those of the places that look most like it (Zhou et al., 2004).

    Another signer's renditions resemble each other more than the example, so one good match lifts them all.
    """
    vectors = _unit(vectors - vectors.mean(axis=0))
    cosines = (vectors @ vectors.T - np.eye(len(vectors))).clip(min=0)
    least = np.sort(cosines, axis=1)[:, -config.neighbours :][:, :1]
    weights = config.diffusion * np.where(cosines >= least, cosines**3, 0)
    return np.linalg.solve(np.diag(1 + weights.sum(axis=1)) - weights, scores)


def _unit(vectors: np.ndarray) -> np.ndarray:
    return vectors / (np.linalg.norm(vectors, axis=-1, keepdims=True) + 1e-6)
