"""The shape of a sign's HMM: a left-to-right chain."""

from collections.abc import Sequence
from functools import cache

import numpy as np

from ...hmm.network import build_network
from ...hmm.topology import Topology
from ...hmm.word_graph import WordGraph

FEWEST_STATES, MOST_STATES = 6, 16
STEPS_A_STATE = 1.2
# In fluent signing the way to and from rest is left out, so a chain may be joined late or left early.
EDGE_COST = 8.0


def chain_length(durations: Sequence[float]) -> int:
    """How many states suit a sign whose examples last this many steps."""
    return int(np.clip(round(float(np.median(durations)) / STEPS_A_STATE), FEWEST_STATES, MOST_STATES))


@cache
def chain(n_states: int) -> Topology:
    """A chain that reads columns 0 to `n_states - 1`."""
    left_out = -EDGE_COST * np.arange(n_states)
    return Topology.left_to_right(n_states, skips=1, stay=0.6).replace(
        log_start=left_out, log_end=left_out[::-1]
    )


def filler(column: int) -> Topology:
    """One state that takes any number of steps before or after a sign, at no cost of its own."""
    return Topology.fully_connected(1, columns=[column])


@cache
def lone_chain(n_states: int) -> Topology:
    """One chain with a filler, which reads column `n_states`, before and after it."""
    return build_network(WordGraph.sequence([""]), {"": chain(n_states)}, filler(n_states)).topology
