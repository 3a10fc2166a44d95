"""The forward filter's view of the sign that is being made."""

from collections import deque
from functools import cached_property

import numpy as np

from ...features.normalise import RATE
from ...hmm.network import FILLER, Network
from ...hmm.online import ForwardFilter
from ..types import Belief, Candidate
from .config import DecoderConfig
from .decoding_graph import stream_network
from .model import Model

_LEADING = 5  # signs in a belief


class BeliefFilter:
    """Runs only when asked, so a stream that nobody watches costs nothing."""

    def __init__(self, model: Model, config: DecoderConfig) -> None:
        self._model, self._config = model, config
        self._waiting: deque[np.ndarray] = deque(maxlen=int(4 * RATE))
        self._belief = Belief([], 0.0, 1)

    @cached_property
    def _filter(self) -> tuple[Network, ForwardFilter]:
        network = stream_network(self._model, None, self._config)
        topology = network.topology
        # The costs of entering and leaving a sign were set for unscaled steps, so they are scaled too.
        crossing = np.maximum(topology.sources, topology.targets) >= topology.n_states
        log_weights = topology.log_weights * np.where(crossing, 2 * self._config.belief_scale, 1)
        return network, ForwardFilter(topology.replace(log_weights=log_weights))

    def push(self, columns: np.ndarray) -> None:
        self._waiting.append(columns)

    def belief(self) -> Belief:
        if self._waiting:
            network, forward = self._filter
            *_, states = (forward.push(self._config.belief_scale * columns) for columns in self._waiting)
            self._waiting.clear()
            signs = np.bincount(network.word_of_state - FILLER, states)[1:]
            leading = np.argsort(-signs)[:_LEADING].tolist()
            own = states[network.word_of_state == leading[0]]
            place = float(own @ np.arange(len(own)) / max(own.sum(), 1e-300))
            candidates = [Candidate(network.words[word], float(signs[word])) for word in leading]
            self._belief = Belief(candidates, place, len(own))
        return self._belief
