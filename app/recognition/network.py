"""The one network behind every stream: the signs' chains, and three states for what lies between them.

Rest emits steps with no raised hand. Transition is the broad Gaussian. Background follows whichever state
fits each step best, at a discount (Lee and Kim's threshold model), so a sign wins only if its states fit
in their order. The states learned from footage of not signing count there in full.
"""

import numpy as np

from ...features.errors import SigntrellisError
from ...hmm.errors import GrammarError
from ...hmm.network import Network, build_network
from ...hmm.word_graph import WordGraph
from .chains import filler
from .model import Model
from .observations import mirrored, raised

INSERTION_COST = 30.0
# Steps are far from independent, so their log-likelihoods overstate; the grammar is scaled up to match.
LANGUAGE_WEIGHT = 12.0
BACKGROUND_SHARE, BACKGROUND_COST = 0.5, 2.0
EDGE = 8.0
MOST_WAY_COST = 3.0


def stream_network(model: Model, graph: WordGraph) -> Network:
    vocabulary = model.vocabulary
    units = {sign: vocabulary.unit(model.chain(sign), EDGE) for sign in graph.words}
    between = filler(vocabulary.bounds[-1] + np.arange(3))
    try:
        return build_network(
            graph, units, between, language_weight=LANGUAGE_WEIGHT, insertion_penalty=INSERTION_COST
        )
    except GrammarError as error:
        raise SigntrellisError(f"The grammar {error}") from error


def stream_columns(model: Model, rows: np.ndarray, odds: float) -> np.ndarray:
    """The network's (steps, columns) log-likelihoods, given the log `odds` of reading in a mirror."""
    emission = model.vocabulary.emission
    ways = [mirrored(rows), rows] if odds > 0 else [rows, mirrored(rows)]
    if np.isinf(odds):
        states = emission.log_likelihoods(emission.prepare(ways[0]))
    else:
        both = emission.log_likelihoods(emission.prepare(np.concatenate(ways)))
        states = np.maximum(both[: len(rows)], both[len(rows) :] - min(abs(odds), MOST_WAY_COST))
    columns = np.empty((len(rows), states.shape[1] + 2))
    columns[:, :-2] = states
    columns[:, -2] = np.where(raised(rows).any(axis=1), -np.inf, 0.0)
    broad = states[:, -1]
    columns[:, -1] = broad + BACKGROUND_SHARE * (states.max(axis=1) - broad) - BACKGROUND_COST
    return columns
