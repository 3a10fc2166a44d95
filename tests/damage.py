"""Hypothesis settings and strategies for feeding readers damaged files."""

from hypothesis import HealthCheck, settings
from hypothesis import strategies as st

SEEDED = settings(
    derandomize=True, database=None, deadline=None, max_examples=100, suppress_health_check=list(HealthCheck)
)


@st.composite
def damaged(draw, content, pieces=None):
    """`content` with a few stretches replaced, by `pieces` or by any bytes."""
    content = bytearray(content)
    for _ in range(draw(st.integers(1, 4))):
        start = draw(st.integers(0, len(content)))
        piece = draw(st.binary(max_size=4) if pieces is None else pieces)
        content[start : start + draw(st.sampled_from([len(piece), len(piece), 0, 9]))] = piece
    return bytes(content)
