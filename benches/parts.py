"""The parts of a Villain field, beside its sweep."""

from collections.abc import Iterator

from harness import CRITICAL, Row, ours


def parts() -> Iterator[Row]:
    """Nanoseconds for a vertex, against a sweep."""
    beta = CRITICAL["villain"]
    for side in (256, 2048):
        graph = f"torus:{side}x{side}"
        default, bare = ours("auto", graph, beta), ours("sweep", graph, beta)
        for work, job in (
            ("windings and charges", "vortices"),
            ("spin wave and vortex part", "vortex_part"),
        ):
            own = ours(job, graph, beta)
            yield f"{work} on {side}², against a default sweep", own, default
            yield "the same, against one of `--update clusters`", own, bare
