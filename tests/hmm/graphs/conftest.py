import itertools

import numpy as np
import pytest
from scipy.special import logsumexp, softmax

from signtrellis.hmm.graphs import FactorGraph


class Enumeration:
    """The joint distribution as one array with an axis for each variable."""

    def __init__(self, graph):
        self.energies = np.zeros(graph.state_counts)
        states = np.indices(graph.state_counts)
        for group in graph.factors:
            tables = np.broadcast_to(group.energies, group.scopes.shape[:-1] + group.table_shape)
            for index in np.ndindex(group.scopes.shape[:-1]):
                self.energies += tables[index][tuple(states[group.scopes[index]])]
        self.least = self.energies.min()
        self.log_partition = logsumexp(-self.energies)

    def marginal(self, *variables):
        return np.einsum(softmax(-self.energies), range(self.energies.ndim), [int(v) for v in variables])


@pytest.fixture
def enumerate_graph():
    return Enumeration


@pytest.fixture
def random_graph():
    """A forest with factors of order 1 to 4 in shuffled order, plus `loops` factors placed anywhere."""

    def build(seed, *, loops=0, forbidden=0.2, scale=1.0, whole_numbers=False):
        random = np.random.default_rng(seed)
        graph = FactorGraph()
        variables = [graph.add_variable(states=random.choice([1, 2, 2, 3, 3, 4])) for _ in range(7)]
        joined, *waiting = random.permutation(variables)[:, None].tolist()
        waiting = list(itertools.chain(*waiting))
        scopes = random.choice(variables, (5, 1)).tolist()
        while waiting:
            count = random.integers(1, 4)
            children, waiting = waiting[:count], waiting[count:]
            parent = [random.choice(joined)] if random.random() < 0.85 else []
            scopes.append(random.permutation(parent + children))
            joined += children
        scopes += [random.choice(variables, random.integers(2, 4), replace=False) for _ in range(loops)]
        for index in random.permutation(len(scopes)):
            shape = graph.state_counts[scopes[index]]
            table = random.integers(2, size=shape) if whole_numbers else random.normal(size=shape)
            hole = random.random(shape) < forbidden * min(1, np.prod(shape) / 8)
            graph.add_factors(scopes[index], energies=np.where(hole, np.inf, scale * table))
        return graph

    return build
