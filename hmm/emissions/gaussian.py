"""Gaussian emissions: diagonal, full or shared covariances, mixtures, and streams that may be missing."""

import copy
import warnings
from collections.abc import Sequence
from itertools import accumulate, pairwise
from typing import Literal, NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike

from .._kernels import gaussian as kernels

Covariance = Literal["diagonal", "full", "shared"]
RandomState = int | np.random.Generator | None


class Prior(NamedTuple):
    """What every M-step adds to the data, so that little data or none still gives a usable model."""

    mean: float = 0.01
    """Pseudo-frames at the overall mean, for each Gaussian."""
    variance: float = 1.0
    """Pseudo-frames with the overall variance, for each covariance."""
    weight: float = 0.5
    """Pseudo-frames for each mixture component, and for each stream being seen and being missed."""
    floor: float = 1e-4
    """The least variance in any direction, as a fraction of the overall variance."""


DEFAULT_PRIOR = Prior()


class Statistics(NamedTuple):
    """The sufficient statistics of `Gaussians`."""

    sums: np.ndarray
    """(columns, components, width) prepared frames, weighted by their posteriors and summed."""
    products: np.ndarray
    """Likewise their outer products, for each full or shared covariance."""


class Gaussians:
    """A mixture of Gaussians for each column. Instances don't change; an M-step makes a new one.

    `means` is (columns, components, features), or (columns, features) for single Gaussians.
    `covariances` has the same shape if diagonal, one more axis if full, and is (features, features)
    if shared. `weights` is (columns, components).

    `streams` splits the features into consecutive groups of these sizes, which are independent given
    the component. A stream with a NaN in it is missing from that frame; `seen` is the (columns, streams)
    probability that it is not. Without `streams`, a NaN is an error.

    `centre` and `scale` are the features' overall mean and deviation, to which the prior refers.
    """

    def __init__(
        self,
        means: ArrayLike,
        covariances: ArrayLike,
        *,
        covariance: Covariance = "diagonal",
        weights: ArrayLike | None = None,
        streams: Sequence[int] | None = None,
        seen: ArrayLike = 0.5,
        prior: Prior = DEFAULT_PRIOR,
        centre: ArrayLike | None = None,
        scale: ArrayLike = 1.0,
    ) -> None:
        means, covariances = np.asarray(means, float), np.asarray(covariances, float)
        if means.ndim not in (2, 3) or not means.size or not np.isfinite(means).all():
            raise ValueError(f"means must be finite and (columns, [components,] features), got {means.shape}")
        n_features = means.shape[-1]
        shapes = {"diagonal": means.shape, "full": (*means.shape, n_features), "shared": (n_features,) * 2}
        if covariance not in shapes:
            raise ValueError(f"covariance must be one of {list(shapes)}, got {covariance!r}")
        if covariances.shape != shapes[covariance]:
            raise ValueError(
                f"{covariance} covariances must be {shapes[covariance]}, got {covariances.shape}"
            )
        if streams is not None and (sum(streams) != n_features or min(streams) < 1):
            raise ValueError(f"streams must be sizes that sum to the {n_features} features, got {streams}")
        if not (min(prior) >= 0 and prior.floor > 0):
            raise ValueError(f"the prior can't be negative, nor its floor zero: {prior}")
        means = means.reshape(len(means), -1, n_features)
        self.n_columns, self.n_components, self.n_features = means.shape
        self.covariance, self.streams, self.prior = covariance, streams, prior
        self.centre = np.full(n_features, means.mean(axis=(0, 1)) if centre is None else centre, float)
        self.scale = np.full(n_features, scale, float)
        self._diagonal, self._prior = covariance == "diagonal", tuple(map(float, prior))
        self._bounds = np.array([0, *accumulate([n_features] if streams is None else streams)])
        self._log_scales = np.add.reduceat(np.log(self.scale), self._bounds[:-1])

        weights = np.full(means.shape[:2], 1 / self.n_components if weights is None else weights, float)
        seen = np.full((self.n_columns, 0 if streams is None else len(streams)), seen, float)
        if not all(((values >= 0) & (values <= 1)).all() for values in (weights, seen)):
            raise ValueError("weights and seen must be probabilities")
        if self._diagonal:
            spread = covariances.reshape(means.shape) / self.scale**2
        else:
            stream = np.repeat(np.arange(len(self._bounds) - 1), np.diff(self._bounds))
            spread = covariances * (stream == stream[:, None]) / np.outer(self.scale, self.scale)
            spread = spread.reshape(*(means.shape[:2] if covariance == "full" else (1, 1)), n_features, -1)
        if not (
            np.isfinite(spread).all() and (spread if self._diagonal else np.linalg.eigvalsh(spread)).min() > 0
        ):
            raise ValueError("covariances must be finite and positive definite")
        self._set((means - self.centre) / self.scale, spread, weights, seen)

    @classmethod
    def flat(
        cls,
        observations: ArrayLike,
        n_columns: int,
        *,
        covariance: Covariance = "diagonal",
        n_components: int = 1,
        streams: Sequence[int] | None = None,
        prior: Prior = DEFAULT_PRIOR,
    ) -> Self:
        """Every Gaussian at the overall mean and variance of the (frames, features) observations."""
        masked = np.ma.masked_invalid(np.asarray(observations, float))
        # Measured from the least value, so that a large offset adds no rounding error to the deviation.
        least = masked.min(axis=0)
        centre = (least + (masked - least).mean(axis=0)).filled(0.0)
        deviation = (masked - least).std(axis=0).filled(0.0)
        varies = deviation > np.spacing(np.abs(centre))
        scale = np.where(varies, deviation, np.maximum(np.abs(centre), 1.0))
        means = np.tile(centre, (n_columns, n_components, 1))
        spread = scale**2 if covariance == "diagonal" else np.diag(scale**2)
        if covariance != "shared":
            spread = np.broadcast_to(spread, (n_columns, n_components, *spread.shape))
        return cls(
            means, spread, covariance=covariance, streams=streams, prior=prior, centre=centre, scale=scale
        )

    def fitted(self, observations: ArrayLike, labels: ArrayLike, *, random_state: RandomState = 0) -> Self:
        """One M-step from each frame's known column. A column's components begin as its k-means clusters."""
        prepared, labels = self.prepare(observations), np.asarray(labels)
        statistics, random = self.new_statistics(), np.random.default_rng(random_state)
        for column in np.unique(labels):
            own = prepared[labels == column]
            components = cluster(own[:, : self.n_features], self.n_components, random)
            self._add(statistics, own, np.array([column]), np.eye(self.n_components)[components])
        return self.maximised(statistics)

    @property
    def means(self) -> np.ndarray:
        """(columns, components, features)."""
        return self._means * self.scale + self.centre

    @property
    def covariances(self) -> np.ndarray:
        """Shaped as the constructor takes them, with the axis for components."""
        if self._diagonal:
            return self._spread * self.scale**2
        matrices = self._spread * np.outer(self.scale, self.scale)
        return matrices[0, 0] if self.covariance == "shared" else matrices

    def score(self, observations: ArrayLike) -> np.ndarray:
        """The (frames, columns) log densities of (frames, features) observations."""
        return self.log_likelihoods(self.prepare(observations), np.arange(self.n_columns))

    def sample(self, columns: ArrayLike, *, random_state: RandomState = None) -> np.ndarray:
        """Draw a frame from each of these columns: (len(columns), features)."""
        columns, random = np.asarray(columns), np.random.default_rng(random_state)
        components = (random.random((len(columns), 1)) > self.weights.cumsum(axis=1)[columns, :-1]).sum(
            axis=1
        )
        noise = random.standard_normal((len(columns), self.n_features))
        if self._diagonal:
            noise *= np.sqrt(self._spread[columns, components])
        else:
            roots = np.broadcast_to(np.linalg.cholesky(self._spread), (*self._means.shape, self.n_features))
            noise = np.einsum("tij,tj->ti", roots[columns, components], noise)
        frames = self.means[columns, components] + noise * self.scale
        if self.streams is not None:
            missed = random.random(self.seen[columns].shape) >= self.seen[columns]
            frames[np.repeat(missed, self.streams, axis=1)] = np.nan
        return frames

    def prepare(self, observations: ArrayLike, previous: np.ndarray | None = None) -> np.ndarray:
        """The (frames, features) observations, standardised and laid out for the other methods."""
        if previous is not None:
            return previous
        observations = np.ascontiguousarray(observations, float)
        if observations.ndim != 2 or observations.shape[1] != self.n_features:
            raise ValueError(f"observations must be (frames, {self.n_features}), got {observations.shape}")
        prepared = np.empty((len(observations), self.n_features + len(self._bounds)))
        n_missing, finite = kernels.prepare(observations, self.centre, self.scale, self._bounds, prepared)
        if not finite:
            raise ValueError("observations must not be infinite")
        if n_missing and self.streams is None:
            raise ValueError("observations contain NaN: declare `streams` for features that may be missing")
        return prepared

    def log_likelihoods(self, prepared: np.ndarray, columns: np.ndarray) -> np.ndarray:
        """The (frames, len(columns)) log densities of prepared frames."""
        densities = self._component_densities(prepared, columns)
        return densities[:, :, 0] if self.n_components == 1 else np.logaddexp.reduce(densities, axis=2)

    def new_statistics(self) -> Statistics:
        """The statistics of no frames."""
        return Statistics(np.zeros(self._table.shape), np.zeros(0 if self._diagonal else self._spread.shape))

    def accumulate(
        self,
        statistics: Statistics,
        observations: np.ndarray,
        prepared: np.ndarray,
        columns: np.ndarray,
        posteriors: np.ndarray,
    ) -> None:
        """Add frames, weighted by (frames, len(columns)) posteriors, to the statistics."""
        if self.n_components > 1:
            densities = self._component_densities(prepared, columns)
            shares = np.exp(densities - densities.max(axis=2, keepdims=True))
            shares *= (posteriors / shares.sum(axis=2))[:, :, None]
            posteriors = shares.reshape(len(prepared), len(columns) * self.n_components)
        self._add(statistics, prepared, columns, posteriors)

    def maximised(self, statistics: Statistics) -> Self:
        """The MAP estimate from the statistics (Gauvain and Lee, 1994), as a new instance."""
        old = self._means, self._variances, self.weights, self.seen
        means, spread, *rest = kernels.m_step(statistics.sums, self._bounds, self._prior, self._diagonal, old)
        result = copy.copy(self)
        result._set(means, spread if self._diagonal else self._matrices(statistics, means), *rest)
        return result

    def log_prior(self) -> float:
        """The log density of the parameters under `prior`, up to a constant."""
        return self._log_prior

    def _set(self, means: np.ndarray, spread: np.ndarray, weights: np.ndarray, seen: np.ndarray) -> None:
        """Take standardised parameters, and work out what scoring needs."""
        self._means, self._spread, self.weights, self.seen = means, spread, weights, seen
        if self._diagonal:
            self._variances, pulls, penalty = spread, means / spread, 0.0
        else:
            self._precisions = np.linalg.inv(spread)
            pivots = np.diagonal(np.linalg.cholesky(spread), axis1=2, axis2=3) ** 2
            self._variances = np.broadcast_to(pivots, means.shape).copy()
            pulls = (self._precisions @ means[..., None])[..., 0]
            penalty = self.prior.variance * (np.log(pivots).sum() + np.einsum("ckii->", self._precisions)) / 2
        parameters = means, self._variances, weights, seen
        self._table, log_prior = kernels.coefficients(
            parameters, pulls, self._bounds, self._prior, self._log_scales, self._diagonal
        )
        self._log_prior = float(log_prior - penalty)

    def _component_densities(self, prepared: np.ndarray, columns: np.ndarray) -> np.ndarray:
        table = self._table.take(columns, axis=0).reshape(-1, self._table.shape[2])
        densities = kernels.densities(prepared, table).reshape(len(prepared), len(columns), self.n_components)
        if not self._diagonal:
            frames = prepared[:, : self.n_features]
            precisions = self._precisions[columns] if self.covariance == "full" else self._precisions
            quadratic = np.empty((len(frames), *precisions.shape[:2]))
            for column, component in np.ndindex(precisions.shape[:2]):
                quadratic[:, column, component] = np.einsum(
                    "ti,ti->t", frames @ precisions[column, component], frames
                )
            densities -= quadratic / 2
        return densities

    def _add(
        self, statistics: Statistics, prepared: np.ndarray, columns: np.ndarray, shares: np.ndarray
    ) -> None:
        """`shares` is (frames, columns * components)."""
        kernels.add_frames(statistics.sums, prepared, columns, shares)
        if self._diagonal:
            return
        if self.covariance == "shared":
            columns, shares = np.array([0]), shares.sum(axis=1, keepdims=True)
        for index, share in enumerate(shares.T):
            column, component = divmod(index, statistics.products.shape[1])
            visited = share > 0
            weighted = prepared[visited, : self.n_features] * np.sqrt(share[visited, None])
            statistics.products[columns[column], component] += weighted.T @ weighted

    def _matrices(self, statistics: Statistics, means: np.ndarray) -> np.ndarray:
        """The M-step for full and shared covariances, stream by stream."""
        matrices = self._spread.copy()
        for stream, edges in enumerate(pairwise(self._bounds)):
            part = slice(*edges)
            firsts, counts = statistics.sums[..., part], statistics.sums[..., self.n_features + stream]
            if self.covariance == "shared":
                explained = np.tensordot(firsts, means[..., part], axes=([0, 1], [0, 1]))
                counts = counts.sum(keepdims=True)
            else:
                explained = firsts[..., None] * means[..., None, part]
            scatter = statistics.products[..., part, part] - explained
            counts = counts + self.prior.variance
            known = counts > 0
            scatter = scatter[known] + self.prior.variance * np.eye(scatter.shape[-1])
            matrices[known, part, part] = _floored(scatter / counts[known, None, None], self.prior.floor)
        return matrices


def _floored(matrices: np.ndarray, floor: float) -> np.ndarray:
    """The symmetric matrices with no eigenvalue below the floor."""
    try:
        # Several times cheaper than finding the eigenvalues, and it succeeds just if all are above the floor.
        np.linalg.cholesky(matrices - floor * np.eye(matrices.shape[-1]))
        return (matrices + matrices.swapaxes(1, 2)) / 2
    except np.linalg.LinAlgError:
        values, vectors = np.linalg.eigh(matrices)
        return (vectors * np.maximum(values, floor)[:, None]) @ vectors.swapaxes(1, 2)


def cluster(points: np.ndarray, n_clusters: int, random: np.random.Generator) -> np.ndarray:
    """The k-means cluster of each of (points, features), from the best of a few starts. Some may be empty."""
    if n_clusters == 1:
        return np.zeros(len(points), int)
    from scipy.cluster.vq import kmeans2  # Slow to import, and only training needs it.

    n_clusters = min(n_clusters, len(np.unique(points, axis=0)))
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "One of the clusters is empty")
        tries = [kmeans2(points, n_clusters, minit="++", seed=random) for _ in range(4)]  # pyright: ignore[reportCallIssue]
    return min(tries, key=lambda found: ((points - found[0][found[1]]) ** 2).sum())[1]
