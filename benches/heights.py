"""Integer heights at their roughening, beside Villain at its transition."""

from collections.abc import Iterator

from harness import CRITICAL, Row, execute, ours

ROUGHENING = 1.3306

#: The autocorrelation time of the squared width on 256² should be below this.
MOST_TAU = 8


def heights() -> Iterator[Row]:
    """Integer heights at roughening, against Villain at its transition: ns for a vertex."""
    for side in (256, 2048):
        torus = f"torus:{side}x{side}"
        for job, name in (("sweep", "one reflection"), ("auto", "the default update")):
            yield (
                f"{name} on {side}²",
                ours(job, torus, ROUGHENING, model="integer-gff"),
                ours(job, torus, CRITICAL["villain"]),
            )
    result, _, _ = execute(
        "cablefield",
        f"run integer-gff --graph torus:256x256 --beta {ROUGHENING} "
        "--observe squared_width --sweeps 10000 --threads 1 --seed 1 --json",
    )
    tau = result["observables"]["squared_width"]["tau"]
    yield f"τ of the squared width on 256², against {MOST_TAU} sweeps", tau, MOST_TAU
