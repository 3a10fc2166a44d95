"""Discrete factor graphs: exact inference on chains and trees, approximate inference on loops.

>>> graph = FactorGraph()
>>> pixels = graph.add_variables(3, states=2)
>>> _ = graph.add_factors(pixels[:, None], energies=[[0, 2], [1, 0], [0, 2]])
>>> _ = graph.add_factors(chain_edges(pixels), energies=[[0, 1], [1, 0]])
>>> map_assignment(graph)[pixels].tolist()
[0, 0, 0]
"""

from .builders import chain_edges as chain_edges
from .builders import from_bayesian_network as from_bayesian_network
from .builders import from_conditional_random_field as from_conditional_random_field
from .builders import from_hmm as from_hmm
from .builders import from_markov_random_field as from_markov_random_field
from .builders import from_trellis as from_trellis
from .builders import grid_edges as grid_edges
from .gibbs import gibbs_sample as gibbs_sample
from .graph import FactorGraph as FactorGraph
from .graph import Factors as Factors
from .propagation import loopy_max_product as loopy_max_product
from .propagation import loopy_sum_product as loopy_sum_product
from .propagation import map_assignment as map_assignment
from .propagation import sum_product as sum_product
from .results import Assignment as Assignment
from .results import LoopyAssignment as LoopyAssignment
from .results import LoopyMarginals as LoopyMarginals
from .results import Marginals as Marginals
from .results import Samples as Samples
from .results import TreeMarginals as TreeMarginals
