"""Exemplars: each training clip as one short vector, made from its embeddings.

A sign's HMM averages its clips, which blurs a sign that is made in several ways. The nearest exemplar does
not. Exemplars also give a large vocabulary a fast match (Bahl et al., 1993): few HMMs need to be scored.
"""

from typing import NamedTuple

import numpy as np

PARTS = 4  # of a clip's time
MOST_FOR_A_SIGN = 100  # the latest are kept


def pooled(embeddings: np.ndarray) -> np.ndarray:
    """(steps, views, width) embeddings as (views, PARTS * width) vectors of length one: each part's mean."""
    shown = embeddings[embeddings[:, 0].any(axis=1)]
    parts = PARTS * (np.arange(len(shown)) + 0.5) / max(len(shown), 1)
    nearness = np.exp(-((parts - np.arange(PARTS)[:, None] - 0.5) ** 2) / 2).astype(np.float32)
    vectors = (nearness @ shown.swapaxes(0, 1)).reshape(embeddings.shape[1], -1)
    return vectors / (np.linalg.norm(vectors, axis=1, keepdims=True) + 1e-12)


class Exemplars(NamedTuple):
    vectors: np.ndarray
    """(exemplars, PARTS * embedding width)"""
    chains: np.ndarray
    """(exemplars,) the chain that each belongs to."""

    def extended(self, vectors: np.ndarray, chains: np.ndarray) -> "Exemplars":
        vectors, chains = np.concatenate([self.vectors, vectors]), np.concatenate([self.chains, chains])
        order = np.argsort(chains, kind="stable")
        later = np.searchsorted(chains[order], chains[order], side="right") - np.arange(len(order))
        kept = order[later <= MOST_FOR_A_SIGN]
        return Exemplars(vectors[kept], chains[kept])

    def only(self, chains: np.ndarray) -> "Exemplars":
        """Those of these sorted chains, which are numbered afresh."""
        kept = np.isin(self.chains, chains)
        return Exemplars(self.vectors[kept], np.searchsorted(chains, self.chains[kept]))

    def nearest(self, vectors: np.ndarray, n_chains: int) -> np.ndarray:
        """(len(vectors), n_chains) each vector's highest cosine with an exemplar of the chain; at least 0."""
        cosines = np.zeros((len(vectors), n_chains), np.float32)
        for own, found in zip(cosines, vectors @ self.vectors.T, strict=True):
            np.maximum.at(own, self.chains, found)
        return cosines
