"""One cluster by the lazy route."""

from collections.abc import Iterator

from harness import Row, execute, ours

SEVEN = "gff --graph box:49^7 --observe one_arm --radius 12"


def timed(arguments: str, sweeps: int) -> tuple[float, int]:
    """The CPU microseconds of a sweep of a run, and its peak memory in bytes."""
    effort = f"--sweeps {sweeps} --chains 1 --threads 1 --seed 1 --json"
    _, seconds, memory = execute("cablefield", f"run {arguments} {effort}")
    return 1e6 * seconds / sweeps, memory


def lazy() -> Iterator[Row]:
    """The lazy route, through the command: µs for a cluster, against whole fields."""
    field = ours("gff", "box:1025x1025") * 1025**2 / 1e3
    time, memory = timed(SEVEN, 50_000)
    yield "49⁷ out to distance 12, against one free field on 1025²", time, field
    yield "MB for 50,000 of those, against the aim", memory / 1e6, 20
    time, _ = timed("gff --graph box:1000001^3 --radius 16", 20_000)
    yield "1000001³ out to distance 16, against that field", time, field
    rows = [
        ("65³ out to distance 16", "gff --graph box:65^3 --radius 16"),
        ("the length on 65³", "gff --graph box:65^3 --observe cluster_size"),
        ("the length on 21⁴", "gff --graph box:21^4 --observe cluster_size"),
        (
            "loops of intensity 0.4 there",
            "loops --intensity 0.4 --graph box:21^4 --observe cluster_size",
        ),
        ("1025² out to distance 8", "gff --graph box:1025^2 --radius 8"),
    ]
    for work, arguments in rows:
        own, _ = timed(arguments, 5000)
        whole, _ = timed(f"{arguments} --route whole", 200)
        yield work, own, whole
