"""One chain or one field, shared between threads."""

from collections.abc import Iterator

from harness import CRITICAL, Row, ours, planar_edges, write_edges

BETA = CRITICAL["villain"]


def main_jobs() -> Iterator[tuple[str, str, str, float]]:
    """Each job in words, and as jobs.rs takes it: with its graph and β."""
    yield "a cluster sweep on 2048²", "sweep", "torus:2048x2048", BETA
    yield "a default sweep there", "auto", "torus:2048x2048", BETA
    yield "the same at β = 3", "auto", "torus:2048x2048", 3
    yield (
        "a measured sweep on 1200²",
        "susceptibility,edge_cosine",
        "torus:1200x1200",
        BETA,
    )
    yield "a default sweep on 150³", "auto", "torus:150x150x150", 0.333
    for size in (100_000, 700_000):
        network = write_edges("planar", *planar_edges(size))
        yield f"a default sweep on a planar network of {size}", "auto", network, BETA
        yield "a free field there", "gff", network, 1
    yield "a first passage set there", "first_passage", network, 1
    yield "a free field on 2049²", "gff", "box:2049x2049", 1
    for side in (1500, 2049):
        yield (
            f"a first passage set on {side}²",
            "first_passage",
            f"box:{side}x{side}",
            1,
        )
    for side in (129, 180):
        yield f"sign clusters on {side}³", "sign_clusters", f"box:{side}^3", 1


def threads() -> Iterator[Row]:
    """Two threads, and what of their work is serial, against one thread: ns for a vertex."""
    for work, *job in main_jobs():
        # The three take turns, since other users of the memory slow all of them for seconds at a time.
        turns = [
            [
                ours(*job),
                ours(*job, threads=2),
                ours(*job, threads=2, only_serial=True),
            ]
            for _ in range(3)
        ]
        alone, shared, serial = map(min, zip(*turns, strict=True))
        yield work, shared, alone
        yield "its serial part", serial, alone
