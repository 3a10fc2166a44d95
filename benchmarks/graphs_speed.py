"""Exact inference on a 1,000-node tree, beside pgmpy. Prints a Markdown table of CPU times.

    python benchmarks/graphs_speed.py

pgmpy gets every help. Its models are built and checked off the clock, and it is handed the best order of
elimination. Its own call for all marginals, BeliefPropagation.calibrate, sweeps this tree again and again
for over a minute, so its factor operations are driven here through the ideal two passes instead.
Our time includes flattening the graph and finding the order, and we find all marginals even when one is
asked for. The answers are compared, so a fast wrong one fails.
"""

import logging
import time
import warnings
from collections.abc import Callable
from importlib.metadata import version

import numpy as np

from signtrellis.hmm import graphs

with warnings.catch_warnings(action="ignore", category=FutureWarning):
    from pgmpy import inference, models
    from pgmpy.factors.discrete import DiscreteFactor

NODES, STATES, REQUIRED = 1000, 4, 10

random = np.random.default_rng(0)
# Each node hangs from a random earlier one. Tables sum to about 1 a row, as pgmpy would overflow otherwise.
EDGES = np.array([(random.integers(child), child) for child in range(1, NODES)])
TABLES = random.uniform(0.1, 1.9, (NODES - 1, STATES, STATES)) / STATES
NAMES = [f"x{node}" for node in range(NODES)]


def fastest(work: Callable[[], np.ndarray]) -> tuple[float, np.ndarray]:
    """The least CPU time of up to 20 runs, stopping after two seconds, and the answer."""
    times = []
    while True:
        began = time.process_time()
        answer = work()
        times.append(time.process_time() - began)
        if len(times) == 20 or sum(times) > 2:
            return min(times), answer


def pgmpy_factors() -> list[DiscreteFactor]:
    pairs = zip(EDGES, TABLES, strict=True)
    return [DiscreteFactor([NAMES[a], NAMES[b]], table.shape, table) for (a, b), table in pairs]


def two_passes(maximise: bool) -> Callable[[], np.ndarray]:
    factors = pgmpy_factors()  # factor i joins node i + 1 to its parent
    reduce = DiscreteFactor.maximize if maximise else DiscreteFactor.marginalize
    ones = [DiscreteFactor([name], [STATES], np.ones(STATES)) for name in NAMES]

    def run() -> np.ndarray:
        beliefs, joints, inward = list(ones), {}, {}
        for parent, child in EDGES[::-1]:
            joints[child] = factors[child - 1] * beliefs[child]
            inward[child] = reduce(joints[child], [NAMES[child]], inplace=False)
            inward[child].normalize()
            beliefs[parent] = beliefs[parent] * inward[child]
        if maximise:
            states = [beliefs[0].values.argmax()]
            for parent, child in EDGES:
                states.append((TABLES[child - 1, states[parent]] * beliefs[child].values).argmax())
            return np.array(states)
        for parent, child in EDGES:
            joint = joints[child] * (beliefs[parent] / inward[child])
            beliefs[child] = joint.marginalize([NAMES[parent]], inplace=False)
        return np.array([belief.values / belief.values.sum() for belief in beliefs])

    return run


def message_passing() -> Callable[[], np.ndarray]:
    factors, graph = pgmpy_factors(), models.FactorGraph()
    graph.add_nodes_from(NAMES)
    graph.add_factors(*factors)
    graph.add_edges_from([(name, factor) for factor in factors for name in factor.variables])
    engine = inference.BeliefPropagationWithMessagePassing(graph)
    return lambda: engine.query(NAMES[:1])[NAMES[0]].values


def variable_elimination(order: str | list[str]) -> Callable[[], np.ndarray]:
    network = models.DiscreteMarkovNetwork([(NAMES[a], NAMES[b]) for a, b in EDGES])
    network.add_factors(*pgmpy_factors())
    engine = inference.VariableElimination(network)
    return lambda: (
        engine.query(NAMES[:1], elimination_order=order, show_progress=False).normalize(False).values
    )


def main() -> None:
    logging.getLogger("pgmpy").setLevel(logging.ERROR)
    graph = graphs.FactorGraph()
    nodes = graph.add_variables(NODES, states=STATES)
    graph.add_factors(EDGES, potentials=TABLES)
    ours = {
        "all marginals": lambda: graphs.sum_product(graph)[nodes],
        "MAP": lambda: graphs.map_assignment(graph).states,
        "one marginal": lambda: graphs.sum_product(graph)[0],
    }
    peers = [
        ("all marginals", "its factors, in two passes", two_passes(maximise=False)),
        ("MAP", "its factors, in two passes", two_passes(maximise=True)),
        ("one marginal", "message passing", message_passing()),
        ("one marginal", "elimination, greedy", variable_elimination("greedy")),
        ("one marginal", "elimination, leaves first", variable_elimination(NAMES[:0:-1])),
    ]
    print(f"A random tree of {NODES:,} nodes with {STATES} states each; pgmpy {version('pgmpy')}.\n")
    print(f"| query | pgmpy's method | pgmpy, ms | signtrellis, ms | times faster ({REQUIRED} required) |")
    print("|---|---|--:|--:|--:|")
    for query, method, peer in peers:
        ours[query]()  # loads or compiles the kernels
        (our_time, our_answer), (peer_time, peer_answer) = fastest(ours[query]), fastest(peer)
        np.testing.assert_allclose(our_answer, peer_answer, rtol=1e-6)
        ratio = peer_time / our_time
        print(f"| {query} | {method} | {peer_time * 1e3:,.0f} | {our_time * 1e3:.1f} | {ratio:,.0f} |")


if __name__ == "__main__":
    main()
