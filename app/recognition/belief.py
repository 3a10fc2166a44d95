"""The forward filter's view of which sign is being made right now."""

from collections import deque
from functools import cached_property

import numpy as np

from ...features.normalise import RATE
from ...hmm.network import FILLER, Network
from ...hmm.online import ForwardFilter
from ..types import Belief, Candidate
from .decoding_graph import stream_network
from .model import Model

# Steps are far from independent; untempered, the belief would jump between 0 and 1.
TEMPER = 0.15
LEADING = 5


class BeliefFilter:
    """Works only when asked, so a stream that nobody watches costs nothing."""

    def __init__(self, model: Model) -> None:
        self._model = model
        self._waiting: deque[np.ndarray] = deque(maxlen=int(4 * RATE))
        self._belief = Belief([], 0.0, 1)

    @cached_property
    def _network(self) -> Network:
        return stream_network(self._model, None)

    @cached_property
    def _filter(self) -> ForwardFilter:
        topology = self._network.topology
        # Only the costs of entering and leaving a sign were set against untempered steps.
        crossing = np.maximum(topology.sources, topology.targets) >= topology.n_states
        return ForwardFilter(
            topology.replace(log_weights=topology.log_weights * np.where(crossing, 2 * TEMPER, 1))
        )

    def push(self, columns: np.ndarray) -> None:
        self._waiting.append(columns)

    def belief(self) -> Belief:
        while self._waiting:
            states = self._filter.push(TEMPER * self._waiting.popleft())
            if not self._waiting:
                self._belief = self._summary(states)
        return self._belief

    def _summary(self, states: np.ndarray) -> Belief:
        network = self._network
        signs = np.bincount(network.word_of_state - FILLER, states)[1:]
        leading = np.argsort(-signs)[:LEADING].tolist()
        own = states[network.word_of_state == leading[0]]
        place = own @ np.arange(len(own)) / max(own.sum(), 1e-300)
        return Belief(
            [Candidate(network.words[word], float(signs[word])) for word in leading], float(place), len(own)
        )
