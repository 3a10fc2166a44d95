"""Time the HMM engine beside hmmlearn: python benchmarks/engine_speed.py

Both get the same chains (12 states with skips, Gaussians over 32 features), the same start, the same
synthetic sequences of 30 to 60 frames and the same 20 iterations, on one thread. Each time is the least
CPU time of several alternating runs, and covers the whole call, checks and set-up included. The
results are compared too, so a fast wrong answer fails.

The rows marked "recogniser's" time `TiedCovarianceEmission`, which `signtrellis train` uses, beside
hmmlearn's tied model. It adds priors, LDA and heavy tails, so its means need only be close to hmmlearn's.
"""

import logging
import time
from collections.abc import Callable
from functools import partial

import numpy as np
from hmmlearn import hmm as peer
from threadpoolctl import threadpool_limits

from signtrellis import hmm
from signtrellis.hmm.baum_welch import baum_welch
from signtrellis.hmm.emissions.gaussian import Covariance
from signtrellis.hmm.emissions.statistics import StreamLayout, SufficientStatistics
from signtrellis.hmm.emissions.tied import TiedCovarianceEmission

N_STATES, N_FEATURES, N_ITERATIONS = 12, 32, 20
IMPLEMENTATIONS = ("scaling", "log")
NO_PRIOR = hmm.Prior(mean=0, variance=0, weight=0, floor=1e-12)

# hmmlearn has no end probabilities, so these chains may stop in any state.
START = np.eye(N_STATES)[0]
TRANSITIONS = hmm.Topology.left_to_right(N_STATES, 1, stay=0.7).matrix()
TRANSITIONS[-1, -1] = 1


def draw_means(random: np.random.Generator) -> np.ndarray:
    return random.normal(scale=0.3, size=(N_STATES, N_FEATURES)).cumsum(axis=0)


def draw_clip(means: np.ndarray, random: np.random.Generator) -> np.ndarray:
    n_frames = random.integers(30, 61)
    return random.normal(means[np.arange(n_frames) * N_STATES // n_frames])


def unit_covariances(means: np.ndarray, covariance: Covariance) -> np.ndarray:
    return np.ones_like(means) if covariance == "diagonal" else np.eye(N_FEATURES)


def peer_model(
    means: np.ndarray, implementation: str, covariance: Covariance = "diagonal"
) -> peer.GaussianHMM:
    model = peer.GaussianHMM(
        N_STATES,
        {"diagonal": "diag", "shared": "tied"}[covariance],
        n_iter=N_ITERATIONS,
        tol=-np.inf,
        init_params="",
        covars_prior=0,
        implementation=implementation,
    )
    model.startprob_, model.transmat_ = START, TRANSITIONS
    model.means_, model.covars_ = means, unit_covariances(means, covariance)
    return model


def race(ours: Callable, theirs: list[Callable], seconds: float, tolerance: float = 1e-6) -> list[float]:
    """The least time that each takes. All must return the same numbers, to this root mean square error."""
    runners, times = [ours, *theirs], [[] for _ in range(1 + len(theirs))]
    expected, deadline = ours(), time.process_time() + seconds
    while len(times[0]) < 2 or time.process_time() < deadline:
        for runner, taken in zip(runners, times, strict=True):
            begin = time.process_time()
            result = runner()
            taken.append(time.process_time() - begin)
            assert np.sqrt(np.mean(np.subtract(result, expected) ** 2)) < tolerance
    return [min(taken) for taken in times]


def time_training(n_sequences: int, covariance: Covariance) -> list[float]:
    random = np.random.default_rng(n_sequences)
    truth = draw_means(random)
    clips, means = [draw_clip(truth, random) for _ in range(n_sequences)], random.normal(truth, 0.3)
    joined, lengths = np.vstack(clips), [len(clip) for clip in clips]
    chain = hmm.Topology.from_matrix(TRANSITIONS, start=START)

    def ours() -> np.ndarray:
        emission = hmm.Gaussians(
            means, unit_covariances(means, covariance), covariance=covariance, prior=NO_PRIOR
        )
        model = hmm.GaussianHMM(chain, emission, transition_prior=0)
        return model.fit(clips, max_iterations=N_ITERATIONS, tolerance=None).emission.means[:, 0]

    def theirs(implementation: str) -> np.ndarray:
        return peer_model(means, implementation, covariance).fit(joined, lengths).means_

    return race(ours, [partial(theirs, each) for each in IMPLEMENTATIONS], seconds=3)


def time_tied_training(n_sequences: int) -> list[float]:
    random = np.random.default_rng(n_sequences)
    truth = draw_means(random)
    clips = [draw_clip(truth, random) for _ in range(n_sequences)]
    joined, lengths = np.vstack(clips), [len(clip) for clip in clips]
    units = {"sign": hmm.Topology.left_to_right(N_STATES, 1, stay=0.7)}
    order, signs = np.arange(N_FEATURES)[None], np.ones((1, N_FEATURES), np.float32)
    layout = StreamLayout((slice(0, N_FEATURES),), (N_FEATURES,), order, signs, np.zeros(1))

    def ours() -> np.ndarray:
        data = hmm.TrainingSet([clip.astype(np.float32) for clip in clips], [["sign"]] * n_sequences, units)
        start = TiedCovarianceEmission(SufficientStatistics.empty(layout, N_STATES), np.zeros(N_STATES, int))
        # The flat start is one of the iterations.
        trained = baum_welch(data, start, flat_start=True, max_iterations=N_ITERATIONS - 1, tolerance=None)
        return trained.emission.statistics.means

    def theirs(implementation: str) -> np.ndarray:
        return peer_model(truth, implementation, "shared").fit(joined, lengths).means_

    return race(ours, [partial(theirs, each) for each in IMPLEMENTATIONS], seconds=3, tolerance=0.25)


def time_scoring(n_signs: int) -> list[float]:
    random = np.random.default_rng(n_signs)
    means = [draw_means(random) for _ in range(n_signs)]
    clip = draw_clip(means[0], random)
    chain = hmm.Topology.from_matrix(TRANSITIONS, start=START)
    units = {str(sign): chain.replace(columns=chain.columns + sign * N_STATES) for sign in range(n_signs)}
    network = hmm.build_network(hmm.WordGraph.side_by_side(units), units)
    emission = hmm.Gaussians(np.vstack(means), np.ones_like(np.vstack(means)))

    def ours() -> np.ndarray:
        return hmm.forward(emission.score(clip), network.topology).final[0, network.exits[1:]]

    def theirs(models: list[peer.GaussianHMM]) -> list[float]:
        return [model.score(clip) for model in models]

    peers = [[peer_model(own, each) for own in means] for each in IMPLEMENTATIONS]
    return race(ours, [partial(theirs, models) for models in peers], seconds=3)


def main() -> None:
    logging.getLogger("hmmlearn").setLevel(logging.ERROR)
    sizes: list[tuple[int, Covariance]] = [(n, "diagonal") for n in (3, 10, 100, 1000)]
    sizes += [(3, "shared"), (100, "shared")]
    rows = [(f"Baum-Welch, {n:,} sequences, {kind}", partial(time_training, n, kind)) for n, kind in sizes]
    rows += [(f"Baum-Welch, {n} sequences, recogniser's", partial(time_tied_training, n)) for n in (10, 100)]
    rows += [(f"one clip against {n} signs", partial(time_scoring, n)) for n in (100, 300)]
    print("| work | signtrellis, ms | hmmlearn scaling, ms | hmmlearn log, ms | times faster |")
    print("|---|---|---|---|---|")
    with threadpool_limits(1):
        for name, measure in rows:
            ours, *theirs = measure()
            times = " | ".join(f"{1000 * seconds:,.2f}" for seconds in (ours, *theirs))
            print(f"| {name} | {times} | {min(theirs) / ours:.1f} |", flush=True)


if __name__ == "__main__":
    main()
