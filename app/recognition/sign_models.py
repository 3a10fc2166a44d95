"""The sign HMMs: for each sign a left-to-right chain of states (a whole-word model), and their emissions."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cache, cached_property
from typing import Self

import numpy as np

from ...features import hand_features
from ...features.encoder import Encoder
from ...features.geometry import FACE_WIDTH_IN_HANDS
from ...features.normalise import RATE
from ...features.recording import Recording
from ...hmm.emissions.lda import Moments
from ...hmm.emissions.statistics import SufficientStatistics
from ...hmm.emissions.tied import TiedCovarianceEmission
from ...hmm.inference import forward
from ...hmm.network import build_network
from ...hmm.topology import Topology
from ...hmm.word_graph import WordGraph
from ..types import BACKGROUND
from .config import ModelConfig
from .demonstrations import Demonstrations, drawn_signer
from .exemplars import PARTS, Exemplars
from .observations import HANDSHAPE_STREAMS, PAIR_STREAM, movement, stream_layout


@dataclass(frozen=True, eq=False)
class SignModels:
    """Each chain models a sign. One named BACKGROUND is a garbage model: a movement that is not a sign."""

    names: tuple[str, ...]
    lengths: np.ndarray
    """(chains,) states."""
    examples: np.ndarray
    """(chains,) how many it was trained on."""
    one_way: np.ndarray
    """(chains,) true for a sign whose mirror image is another sign, and which is never read mirrored."""
    statistics: SufficientStatistics
    prior: Moments | None
    config: ModelConfig
    encoder: Encoder | None
    exemplars: Exemplars
    demonstrations: Demonstrations
    handicaps: np.ndarray
    """(chains,) log odds against a sign that a later signer showed; see `adaptation`."""

    @classmethod
    def empty(cls, prior: Moments | None, config: ModelConfig, encoder: Encoder | None) -> Self:
        none, layout = np.zeros(0, int), stream_layout(config, encoder)
        exemplars = Exemplars(np.zeros((0, PARTS * layout.embedding_width), np.float32), none)
        return cls(
            (),
            none,
            none,
            none.astype(bool),
            SufficientStatistics.empty(layout, 0),
            prior,
            config,
            encoder,
            exemplars,
            Demonstrations.empty(),
            none.astype(float),
        )

    @cached_property
    def bounds(self) -> np.ndarray:
        """Chain `i` has the states `bounds[i]:bounds[i + 1]`. The last is the background model's column."""
        return np.r_[0, np.cumsum(self.lengths)]

    @cached_property
    def chain_of_state(self) -> np.ndarray:
        return np.repeat(np.arange(len(self.names)), self.lengths)

    @cached_property
    def chain_of_sign(self) -> dict[str, int]:
        return {name: index for index, name in enumerate(self.names) if name != BACKGROUND}

    @cached_property
    def is_sign(self) -> np.ndarray:
        """(chains,) false for a garbage model."""
        return np.array([name != BACKGROUND for name in self.names])

    def states(self, index: int) -> np.ndarray:
        return np.arange(self.bounds[index], self.bounds[index + 1])

    @cached_property
    def emission(self) -> TiedCovarianceEmission:
        return TiedCovarianceEmission(self.statistics, self.chain_of_state, self.prior, config=self.config)

    @cached_property
    def durations(self) -> np.ndarray:
        """(states,) the steps that an example usually spends in each."""
        return self.statistics.frames / np.maximum(self.examples, 1)[self.chain_of_state] + 0.1

    @cached_property
    def movement(self) -> np.ndarray:
        """(states,) the usual `movement` of a step in each."""
        return movement(self.statistics.means)

    def unit(self, index: int) -> Topology:
        """A chain's topology, reading its own columns of the emission."""
        return _chain(int(self.lengths[index]), self.config).replace(columns=self.states(index))

    def columns(self, chains: Iterable[int]) -> np.ndarray:
        """The emission's columns for these sorted chains, and last the background model's."""
        return np.concatenate([*map(self.states, chains), self.bounds[-1:]])

    def alone(self, index: int) -> Topology:
        """One chain between two fillers. It reads `columns([index])`."""
        return _padded_chain(int(self.lengths[index]), self.config)

    def log_likelihoods(self, rows: np.ndarray, columns: np.ndarray | None = None) -> np.ndarray:
        """(steps, views, states + 1) of `embedded` (steps, views, features) rows, or only some `columns`."""
        prepared = self.emission.prepare(rows.reshape(-1, rows.shape[2]))
        return self.emission.log_likelihoods(prepared, columns).reshape(*rows.shape[:2], -1)

    def fits(self, frames: np.ndarray, chains: np.ndarray) -> np.ndarray:
        """(views, chains) log-likelihoods a step, from (steps, views, `columns(chains)`) log-likelihoods."""
        (steps, views, _), lengths = frames.shape, self.lengths[chains]
        fits = np.empty((views, len(chains)))
        for length in set(lengths.tolist()):
            own = np.flatnonzero(lengths == length)
            columns = (np.cumsum(lengths) - lengths)[own, None] + np.arange(length + 1)
            columns[:, -1] = -1
            stacked = frames[..., columns].transpose(1, 2, 0, 3).reshape(-1, length + 1)
            scores = forward(
                stacked, _padded_chain(length, self.config), lengths=[steps] * (views * len(own))
            )
            fits[:, own] = scores.log_likelihoods.reshape(views, -1) / steps
        return fits

    def only(self, chains: np.ndarray) -> Self:
        """The vocabulary of these sorted chains."""
        return replace(
            self,
            names=tuple(self.names[index] for index in chains),
            lengths=self.lengths[chains],
            examples=self.examples[chains],
            one_way=self.one_way[chains],
            handicaps=self.handicaps[chains],
            exemplars=self.exemplars.only(chains),
            demonstrations=self.demonstrations.only(chains),
            statistics=self.statistics.rearranged(np.concatenate([self.states(index) for index in chains])),
        )

    def extended(self, names: list[str], durations: Sequence[float]) -> Self:
        """With further, untrained chains, for signs that usually last these numbers of steps."""
        config = self.config
        lengths = [round(steps / config.steps_per_state) for steps in durations]
        lengths = [min(max(length, config.min_states), config.max_states) for length in lengths]
        states = np.r_[: self.bounds[-1], np.full(sum(lengths), -1)]
        return replace(
            self,
            names=(*self.names, *names),
            lengths=np.r_[self.lengths, lengths].astype(int),
            examples=np.r_[self.examples, np.zeros(len(names))].astype(int),
            one_way=np.pad(self.one_way, (0, len(names))),
            handicaps=np.pad(self.handicaps, (0, len(names))),
            statistics=self.statistics.rearranged(states),
        )


def filler(column: int) -> Topology:
    """One state that takes any number of steps before or after a sign, at no cost of its own."""
    return Topology.fully_connected(1, columns=[column])


@cache
def _chain(n_states: int, config: ModelConfig) -> Topology:
    left_out = -config.edge_cost * np.arange(n_states)
    chain = Topology.left_to_right(n_states, skips=1, stay=config.stay_probability)
    return chain.replace(log_start=left_out, log_end=left_out[::-1])


@cache
def _padded_chain(n_states: int, config: ModelConfig) -> Topology:
    return build_network(WordGraph.sequence([""]), {"": _chain(n_states, config)}, filler(n_states)).topology


def mean_poses(vocabulary: SignModels, chain: int) -> Recording:
    """The chain's states, each for its usual time, with a smooth way from one to the next."""
    states, statistics = vocabulary.states(chain), vocabulary.statistics
    ends = np.cumsum(vocabulary.durations[states])
    middles, steps = ends - vocabulary.durations[states] / 2, np.arange(max(round(ends[-1]), 2))
    hands = np.full((len(steps), 2, 21, 3), np.nan)
    seen, frames = statistics.seen[states], statistics.frames[states]
    # A lone hand is sometimes read as the other one, so only steps that show both prove a second hand.
    both = seen[:, PAIR_STREAM].sum() > 0.25 * frames.sum()
    for side in (0, 1) if both else (int(seen[:, HANDSHAPE_STREAMS].sum(axis=0).argmax()),):
        presence, columns = (
            seen[:, HANDSHAPE_STREAMS[side]] / np.maximum(frames, 1e-9),
            hand_features.HANDS[side],
        )
        shown = presence >= 0.3 * presence.max()
        rows = statistics.means[states[shown], columns]
        poses = np.array([hand_features.hand_from(row, 1 / FACE_WIDTH_IN_HANDS) for row in rows])
        poses = -poses.conj() if side else poses
        moving = np.stack([np.interp(steps, middles[shown], point) for point in poses.T], axis=1)
        hands[:, side, :, 0], hands[:, side, :, 1] = np.real(moving), np.imag(moving)
    return drawn_signer(steps / RATE, hands)
