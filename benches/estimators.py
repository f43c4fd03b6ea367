"""The estimators that use the whole field, beside the released version."""

from collections.abc import Iterator

from harness import CRITICAL, Row, execute


def cost(program: str, arguments: str) -> float:
    """CPU nanoseconds × (relative error)² of a run's first observable."""
    result, seconds, _ = execute(
        program, f"run {arguments} --threads 1 --seed 1 --json"
    )
    estimate = next(iter(result["observables"].values()))
    return float(1e9 * seconds * (estimate["error"] / estimate["mean"]) ** 2)


def compared(work: str, run: str, new_options: str = "") -> Row:
    return work, cost("cablefield", f"{run} {new_options}"), cost("released", run)


def estimators() -> Iterator[Row]:
    """CPU nanoseconds × (relative error)², against version 0.1.0."""
    for model, beta in CRITICAL.items():
        for side, sweeps in ((64, 50_000), (100, 20_000), (256, 10_000)):
            run = f"{model} --graph torus:{side}x{side} --beta {beta} --sweeps {sweeps}"
            run += f" --observe cos --from 0,0 --at {side // 4},0"
            yield compared(f"{model}, `cos` at L/4 on {side}²", run)
    for side, sweeps in ((33, 200_000), (100, 40_000)):
        run = f"villain --graph box:{side}x{side} --beta {CRITICAL['villain']}"
        run += f" --observe cos --sweeps {sweeps}"
        yield compared(f"villain, `cos` at the centre of {side}²", run)
    for radius in (4, 16):
        run = f"gff --graph box:65x65x65 --observe one_arm --radius {radius} --sweeps 1000"
        work = f"`one_arm` at {radius} on 65³, with `--around 8`"
        yield compared(work, run, "--around 8")
