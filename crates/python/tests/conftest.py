"""Small graphs that many tests use."""

import pytest

import cablefield as cf

FIVE_EDGES = [(0, 1, 0.8), (1, 2, 0.5), (0, 2, 1.9), (2, 3, 1.1), (1, 3, 0.5)]


@pytest.fixture
def kite() -> cf.Graph:
    """Five edges of unequal lengths, with vertex 0 on the boundary."""
    return cf.Graph.from_edges(FIVE_EDGES, boundary=[0])


@pytest.fixture
def box() -> cf.Graph:
    """A lattice whose sides differ, so that a transposed array shows."""
    return cf.Graph("box:13x9")
