"""The parts of a Villain field, beside its sweep."""

from collections.abc import Iterator

from harness import CRITICAL, Row, ours


def parts() -> Iterator[Row]:
    """Nanoseconds for a vertex, against 2 or 5 sweeps of `--update clusters`."""
    beta = CRITICAL["villain"]
    for side in (256, 2048):
        graph = f"torus:{side}x{side}"
        sweep = ours("sweep", graph, beta)
        for work, job, sweeps in (
            ("windings and charges", "vortices", 2),
            ("spin wave and vortex part", "vortex_part", 5),
        ):
            yield (
                f"{work} on {side}², against {sweeps}",
                ours(job, graph, beta),
                sweeps * sweep,
            )
