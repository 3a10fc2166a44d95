"""The decoding graph of a stream: the sign HMMs, a grammar, and three filler states between the signs.

Rest emits the steps with no raised hand. Transition emits from the universal background model. The threshold
model (Lee and Kim, 1999) follows whichever state fits each step best, garbage models included, at a discount.
A sign therefore wins only if its states fit in their order.
"""

from functools import lru_cache

import numpy as np

from ...features.errors import SigntrellisError
from ...hmm.errors import GrammarError
from ...hmm.network import Network, build_network
from ...hmm.topology import Topology
from ...hmm.word_graph import WordGraph
from .config import DecoderConfig
from .handedness import MirrorPosterior, forbidden_readings
from .model import Model


@lru_cache(maxsize=4)
def stream_network(model: Model, grammar: WordGraph | None, config: DecoderConfig) -> Network:
    """Any number of the grammar's sentences, or with no grammar of the model's signs."""
    return network_of(model, WordGraph.loop(model.signs) if grammar is None else grammar.repeated(), config)


def network_of(model: Model, graph: WordGraph, config: DecoderConfig) -> Network:
    """The word graph with each sign's HMM in its place, and the filler states between them."""
    vocabulary = model.vocabulary
    units = {sign: vocabulary.unit(model.chain(sign)) for sign in graph.words}
    # Transition, rest, threshold model.
    moves = np.ones((3, 3))
    moves[:2, 2] = np.exp(-config.threshold_entry_cost)
    between = Topology.from_matrix(moves, start=np.ones(3), columns=vocabulary.bounds[-1] + np.arange(3))
    try:
        return build_network(
            graph,
            units,
            between,
            language_weight=config.language_weight,
            insertion_penalty=config.insertion_penalty,
        )
    except GrammarError as error:
        raise SigntrellisError(f"The grammar {error}") from error


def score_hypotheses(model: Model, rows: np.ndarray, columns: np.ndarray | None = None) -> np.ndarray:
    """(steps, mirror hypotheses, states + 1) log-likelihoods of `embedded` rows, or only some `columns`."""
    vocabulary = model.vocabulary
    scores = vocabulary.log_likelihoods(rows, columns)
    if vocabulary.one_way.any():
        forbidden = forbidden_readings(model, rows.shape[1])[:, vocabulary.chain_of_state]
        scores[:, :, :-1][:, forbidden if columns is None else forbidden[:, columns[:-1]]] = -np.inf
    return scores


def stream_columns(
    scores: np.ndarray, mirror: MirrorPosterior, resting: bool, config: DecoderConfig
) -> np.ndarray:
    """(states + 3,) the graph's log-likelihoods for one step of `score_hypotheses`."""
    columns = np.empty(scores.shape[1] + 2)
    likelier, other = (scores[-1], scores[0]) if mirror.log_odds > 0 else (scores[0], scores[-1])
    states = np.maximum(likelier, other - abs(mirror.log_odds), out=columns[:-2])
    if resting:
        columns[-2:] = 0.0, -np.inf
    else:
        threshold = states[-1] + config.threshold_share * (states.max() - states[-1])
        columns[-2:] = -np.inf, threshold - config.threshold_cost
    return columns
