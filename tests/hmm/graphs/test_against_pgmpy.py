import numpy as np
import pytest
from numpy.testing import assert_allclose

from signtrellis.hmm import graphs

pytestmark = pytest.mark.filterwarnings("ignore::FutureWarning:pgmpy")

# pgmpy is imported inside the tests, so that collecting the suite does not wait for it.


@pytest.mark.parametrize("seed", range(5))
def test_markov_random_field(seed):
    from pgmpy.factors.discrete import DiscreteFactor
    from pgmpy.inference import VariableElimination
    from pgmpy.models import DiscreteMarkovNetwork

    random = np.random.default_rng(seed)
    states = dict(zip("abcdefg", random.integers(2, 5, 7), strict=True))
    cliques = [tuple(clique) for clique in ["ab", "bcd", "ec", "df", "fg", "a", "g"]]
    tables = {clique: random.random([states[name] for name in clique]) for clique in cliques}
    tables["b", "c", "d"][0, 1] = 0
    peer = DiscreteMarkovNetwork([tuple(edge) for edge in ["ab", "bc", "cd", "bd", "ec", "df", "fg"]])
    peer.add_factors(*(DiscreteFactor(list(clique), table.shape, table) for clique, table in tables.items()))
    elimination = VariableElimination(peer)

    graph = graphs.from_markov_random_field(tables)
    marginals, best = graphs.sum_product(graph), graphs.map_assignment(graph)
    assert marginals.log_partition == pytest.approx(np.log(peer.get_partition_function()))
    for clique, factor in zip(cliques, graph.factors, strict=True):
        expected = elimination.query(list(clique), show_progress=False).normalize(inplace=False)
        assert_allclose(marginals.of_factors(factor), expected.values, atol=1e-12)
    assert {name: best[name] for name in states} == elimination.map_query(list(states), show_progress=False)


@pytest.mark.parametrize("seed", range(5))
def test_bayesian_network_with_evidence(seed):
    from pgmpy.factors.discrete import TabularCPD
    from pgmpy.inference import VariableElimination
    from pgmpy.models import DiscreteBayesianNetwork

    random = np.random.default_rng(seed)
    parents = {"a": [], "b": ["a"], "c": [], "d": ["c"], "e": ["b", "d"], "f": ["e"]}
    states = dict(zip(parents, random.integers(2, 5, 6), strict=True))
    peer = DiscreteBayesianNetwork([(parent, name) for name in parents for parent in parents[name]])
    nodes = {}
    for name, above in parents.items():
        sizes = [states[parent] for parent in above]
        table = random.dirichlet(np.ones(states[name]), sizes)
        nodes[name] = above, table
        peer.add_cpds(TabularCPD(name, states[name], table.reshape(-1, states[name]).T, above, sizes))
    elimination, evidence, hidden = VariableElimination(peer), {"f": 1, "a": 0}, list("bcde")

    graph = graphs.from_bayesian_network(nodes).given(["f", "a"], [1, 0])
    marginals, best = graphs.sum_product(graph), graphs.map_assignment(graph)
    for name in hidden:
        assert_allclose(marginals[name], elimination.query([name], evidence, show_progress=False).values)
    assert {name: best[name] for name in hidden} == elimination.map_query(
        hidden, evidence, show_progress=False
    )
