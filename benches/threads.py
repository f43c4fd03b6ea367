"""One chain or one field, shared between two threads."""

from collections.abc import Iterator

from harness import CRITICAL, Row, ours, planar_edges, write_edges


def threads() -> Iterator[Row]:
    """Two threads, against one: ns for a vertex, or for two edges."""
    beta = CRITICAL["villain"]
    network = write_edges("planar", *planar_edges(100_000))
    for work, *job in (
        ("a cluster sweep on 2048²", "sweep", "torus:2048x2048", beta),
        ("a default sweep there", "auto", "torus:2048x2048", beta),
        ("a default sweep on a planar network of 10⁵", "auto", network, beta),
        ("a first passage set on 2049²", "first_passage", "box:2049x2049", 1.0),
        ("sign clusters on 129³", "sign_clusters", "box:129x129x129", 1.0),
    ):
        yield work, ours(*job, threads=2), ours(*job, threads=1)
