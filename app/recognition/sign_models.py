"""The chains of all signs, with the emissions that they read."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from ...hmm.emissions.lda import Moments
from ...hmm.emissions.statistics import SufficientStatistics
from ...hmm.emissions.tied import TiedCovarianceEmission
from ...hmm.network import Network, build_network
from ...hmm.topology import Topology
from ...hmm.word_graph import WordGraph
from ..types import BACKGROUND
from .chains import chain, filler


@dataclass(frozen=True, eq=False)
class SignModels:
    """Each chain models a sign or, under the name BACKGROUND, one movement that is not a sign."""

    names: tuple[str, ...]
    lengths: np.ndarray
    """(chains,) states."""
    examples: np.ndarray
    """(chains,) how many it was trained on."""
    statistics: SufficientStatistics
    prior: Moments | None

    @cached_property
    def bounds(self) -> np.ndarray:
        """Chain `i` has the states from `bounds[i]` up to `bounds[i + 1]`. The last is the broad column."""
        return np.r_[0, np.cumsum(self.lengths)]

    @cached_property
    def chain_of_state(self) -> np.ndarray:
        return np.repeat(np.arange(len(self.names)), self.lengths)

    @cached_property
    def chain_of_sign(self) -> dict[str, int]:
        return {name: index for index, name in enumerate(self.names) if name != BACKGROUND}

    def states(self, index: int) -> np.ndarray:
        return np.arange(self.bounds[index], self.bounds[index + 1])

    @cached_property
    def emission(self) -> TiedCovarianceEmission:
        return TiedCovarianceEmission(self.statistics, self.chain_of_state, self.prior)

    @cached_property
    def durations(self) -> np.ndarray:
        """(states,) the steps that an example usually spends in each."""
        return self.statistics.frames / np.maximum(self.examples, 1)[self.chain_of_state] + 0.1

    def unit(self, index: int) -> Topology:
        return chain(int(self.lengths[index])).replace(columns=self.states(index))

    @cached_property
    def side_by_side(self) -> Network:
        """Exactly one chain; each ends in a junction of its own."""
        units = {str(index): self.unit(index) for index in range(len(self.names))}
        return build_network(WordGraph.side_by_side(units), units, filler(self.bounds[-1]))

    def only(self, chains: np.ndarray) -> Self:
        """The vocabulary of these chains."""
        return replace(
            self,
            names=tuple(self.names[index] for index in chains),
            lengths=self.lengths[chains],
            examples=self.examples[chains],
            statistics=self.statistics.rearranged(np.concatenate([self.states(index) for index in chains])),
        )

    def extended(self, names: list[str], lengths: list[int]) -> Self:
        """With further chains, as yet untrained."""
        states = np.r_[: self.bounds[-1], np.full(sum(lengths), -1)]
        return replace(
            self,
            names=(*self.names, *names),
            lengths=np.r_[self.lengths, lengths].astype(int),
            examples=np.r_[self.examples, np.zeros(len(names))].astype(int),
            statistics=self.statistics.rearranged(states),
        )
