"""The one network behind every stream: the signs' chains, and three states for what lies between them.

Rest emits steps with no raised hand. Transition is the broad Gaussian. Background follows whichever state
fits each step best, at a discount (Lee and Kim's threshold model), so a sign wins only if its states fit
in their order. The states learned from footage of not signing take part in it.
"""

from functools import lru_cache

import numpy as np

from ...features.errors import SigntrellisError
from ...hmm.errors import GrammarError
from ...hmm.network import Network, build_network
from ...hmm.topology import Topology
from ...hmm.word_graph import WordGraph
from .model import Model
from .observations import mirrored

INSERTION_COST = 45.0
# Steps are far from independent, so their log-likelihoods overstate; the grammar is scaled up to match.
LANGUAGE_WEIGHT = 12.0
BACKGROUND_SHARE, BACKGROUND_COST = 0.65, 2.0
# A hand that comes up from rest is presumed to sign; if it does not, the verdict on the stretch says so.
RAISING_COST = 100.0
MOST_WAY_COST = 3.0


@lru_cache(maxsize=4)
def stream_network(model: Model, grammar: WordGraph | None = None) -> Network:
    """Any number of the grammar's sentences, or with no grammar of the model's signs."""
    return network_of(model, WordGraph.loop(model.signs) if grammar is None else grammar.repeated())


def network_of(model: Model, graph: WordGraph) -> Network:
    vocabulary = model.vocabulary
    units = {sign: vocabulary.unit(model.chain(sign)) for sign in graph.words}
    # Transition, rest, background.
    moves = np.ones((3, 3))
    moves[:2, 2] = np.exp(-RAISING_COST)
    between = Topology.from_matrix(moves, start=np.ones(3), columns=vocabulary.bounds[-1] + np.arange(3))
    try:
        return build_network(
            graph, units, between, language_weight=LANGUAGE_WEIGHT, insertion_penalty=INSERTION_COST
        )
    except GrammarError as error:
        raise SigntrellisError(f"The grammar {error}") from error


def score_ways(model: Model, rows: np.ndarray, odds: float) -> np.ndarray:
    """(steps, ways, states) log-likelihoods: plain and mirrored, or one of them if `odds` is infinite."""
    ways = [mirrored(rows) if odds > 0 else rows] if np.isinf(odds) else [rows, mirrored(rows)]
    emission = model.vocabulary.emission
    states = emission.log_likelihoods(emission.prepare(np.concatenate(ways)))
    return states.reshape(len(ways), len(rows), -1).swapaxes(0, 1)


def stream_columns(ways: np.ndarray, odds: float, resting: bool) -> np.ndarray:
    """A step's log-likelihoods for the network, given the log `odds` of reading in a mirror."""
    columns, cost = np.empty(ways.shape[1] + 2), min(abs(odds), MOST_WAY_COST)
    likelier, other = (ways[-1], ways[0]) if odds > 0 else (ways[0], ways[-1])
    states = np.maximum(likelier, other - cost, out=columns[:-2])
    if resting:
        columns[-2:] = 0.0, -np.inf
    else:
        columns[-2:] = -np.inf, states[-1] + BACKGROUND_SHARE * (states.max() - states[-1]) - BACKGROUND_COST
    return columns
