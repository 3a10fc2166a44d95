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


class Rendition(NamedTuple):
    """A place in the joined shortlist, from its first step with a raised hand to its last."""

    first: int
    last: int
    hypothesis: int
    score: float


def budget_for(query: Query, top: int) -> int:
    """The steps to shortlist: room for twice as many places as are wanted."""
    return max(query.config.shortlist, 2 * top * (len(query.rows) + 2 * query.context))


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
    fits, contrasts = query.fits(rows), config.contrast_weight * _contrasts(query, rows[..., :WIDTH])
    contrasts[np.isnan(time)] = -np.inf

    found = _renditions(query, rows, fits + contrasts, top)
    # Query expansion (Chum et al., 2007): the surest places become further examples.
    least = max(config.expansion_score, config.expansion_share * found[0].score if found else 0)
    if surest := [it for it in found[: config.expansions] if it.score >= least]:
        others = [rows[it.first : it.last + 1, it.hypothesis] for it in surest]
        found = _renditions(query, rows, (fits + query.fits(rows, others)) / 2 + contrasts, top)
    return [
        Place(
            int(number_at[first]), round(float(time[first]), 3), round(float(time[last]), 3), round(score, 4)
        )
        for first, last, _, score in found[:top]
    ]


def _renditions(query: Query, rows: np.ndarray, fits: np.ndarray, top: int) -> list[Rendition]:
    """Best first, in `embedded` rows that begin with the example's own. `fits` is overwritten."""
    config, raised, length = query.config, any_raised(rows), len(query.rows)
    perfect = spot(fits[:length], np.ones(length, bool), query.duration, 1, config).score.max(initial=1.0)
    fits[:length] = -np.inf
    excerpt_at, found = np.cumsum(np.isinf(fits[:, 0, 0])), []
    for first, stop, way, score in zip(
        *spot(fits, raised, query.duration, config.compared + 2 * top, config), strict=True
    ):
        first, last = (first + np.flatnonzero(raised[first:stop])[[0, -1]]).tolist()
        found.append(Rendition(first, last, int(way), float(score / perfect)))
    found = _merged(found, excerpt_at, config.longest_merged * length, config.merged_share)
    if not (best := found[: config.compared]):
        return []
    embeddings = rows[..., WIDTH : WIDTH + query.encoder.width]
    vectors = np.array([pooled(embeddings[first : last + 1, way, None])[0] for first, last, way, _ in best])
    scores = _diffused(np.array([it.score for it in best]), vectors, config).tolist()
    found[: len(best)] = [it._replace(score=score) for it, score in zip(best, scores, strict=True)]
    return sorted(found, key=lambda it: -it.score)


def _merged(found: list[Rendition], excerpt_at: np.ndarray, longest: float, share: float) -> list[Rendition]:
    """Each repeat of a sign's movement matches too. Good neighbours that fit into `longest` steps are one."""
    kept: list[Rendition] = []
    owner = np.full(len(excerpt_at), -1)
    for piece in found:
        if owner[piece.first] >= 0:  # It lies between two that were merged.
            continue
        before, after = (
            owner[max(piece.last - int(longest), 0) : piece.first],
            owner[piece.last : piece.first + int(longest)],
        )
        for index in sorted([*before[before >= 0][-1:], *after[after >= 0][:1]]):
            better = kept[index]
            first, last = min(piece.first, better.first), max(piece.last, better.last)
            if (
                last - first < longest
                and excerpt_at[first] == excerpt_at[last]
                and piece.score > share * better.score
            ):
                kept[index] = better._replace(first=first, last=last)
                owner[first : last + 1] = index
                break
        else:
            owner[piece.first : piece.last + 1] = len(kept)
            kept.append(piece)
    return kept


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
    diffused = np.linalg.solve(np.diag(1 + weights.sum(axis=1)) - weights, scores)
    return diffused + config.own_share * (scores - diffused)


def _unit(vectors: np.ndarray) -> np.ndarray:
    return vectors / (np.linalg.norm(vectors, axis=-1, keepdims=True) + 1e-6)
