import numpy as np
import pytest

from signtrellis.hmm.topology import Topology


@pytest.fixture
def random_topology():
    def build(random, n_states, n_junctions=0, spread=1):
        n_nodes = n_states + n_junctions
        sources, targets = np.nonzero(random.random((n_nodes, n_nodes)) < 0.65)
        allowed = (targets < n_states) | (targets > sources)
        start, end = np.where(random.random((2, n_nodes)) < 0.7, random.normal(size=(2, n_nodes)), -np.inf)
        return Topology(
            n_states,
            sources[allowed],
            targets[allowed],
            random.normal(size=allowed.sum()) * spread,
            log_start=start,
            log_end=end,
            columns=random.integers(n_states, size=n_states),
        )

    return build
