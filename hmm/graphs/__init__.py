"""Discrete factor graphs: exact inference on chains and trees, approximate inference on loops.

>>> graph = FactorGraph()
>>> pixels = graph.add_variables(3, states=2)
>>> _ = graph.add_factors(pixels[:, None], energies=[[0, 2], [1, 0], [0, 2]])
>>> _ = graph.add_factors(chain_edges(pixels), energies=[[0, 1], [1, 0]])
>>> map_assignment(graph)[pixels].tolist()
[0, 0, 0]
"""

from .builders import (
    chain_edges,
    from_bayesian_network,
    from_conditional_random_field,
    from_hmm,
    from_markov_random_field,
    from_trellis,
    grid_edges,
)
from .gibbs import gibbs_sample
from .graph import FactorGraph, Factors
from .loopy import loopy_max_product, loopy_sum_product
from .results import Assignment, LoopyAssignment, LoopyMarginals, Marginals, Samples, TreeMarginals
from .trees import map_assignment, sum_product

__all__ = [
    "Assignment",
    "FactorGraph",
    "Factors",
    "LoopyAssignment",
    "LoopyMarginals",
    "Marginals",
    "Samples",
    "TreeMarginals",
    "chain_edges",
    "from_bayesian_network",
    "from_conditional_random_field",
    "from_hmm",
    "from_markov_random_field",
    "from_trellis",
    "gibbs_sample",
    "grid_edges",
    "loopy_max_product",
    "loopy_sum_product",
    "map_assignment",
    "sum_product",
]
