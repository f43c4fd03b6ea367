"""Times cablefield beside its baselines, in one run, and prints the ratios as Markdown tables.

    python benches/run.py [SECTION ...]      sections: sweeps accuracy fields network memory

It needs g++, NumPy and SciPy; `network` needs scikit-sparse too. Everything runs on one thread unless a row says
otherwise. Leave the machine alone meanwhile.
"""

import json
import os

os.environ["OPENBLAS_NUM_THREADS"] = os.environ["OMP_NUM_THREADS"] = "1"

import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
import scipy_baseline
from scipy import sparse, spatial

HERE = Path(__file__).resolve().parent
SCRATCH = tempfile.TemporaryDirectory()
CRITICAL = 0.752

Row = tuple[str, float, float]
"""The work, our figure and the baseline's."""


@cache
def programs() -> dict[str, str]:
    """The paths of the command, the timing harness and the textbook sweep, freshly built."""
    build = ["cargo", "build", "--release", "--bin", "cablefield", "--bench", "jobs", "--message-format", "json"]
    messages = [
        json.loads(line)
        for line in subprocess.check_output(
            build, cwd=HERE.parent, text=True
        ).splitlines()
    ]
    found = {
        message["target"]["name"]: message["executable"]
        for message in messages
        if message.get("executable")
    }
    found["textbook"] = f"{SCRATCH.name}/textbook"
    subprocess.check_call(
        ["g++", "-O3", "-march=native", HERE / "textbook.cpp", "-o", found["textbook"]]
    )
    return found


def ours(
    job: str, graph: str, beta: float = 1.0, threads: int = 1, simd: str = ""
) -> float:
    """Nanoseconds for each unit of a job of jobs.rs."""
    command = [programs()["jobs"], job, graph, str(beta), str(threads)]
    return float(
        subprocess.check_output(command, env={**os.environ, "CABLEFIELD_SIMD": simd})
    )


def execute(program: str, arguments: str) -> tuple[Any, float, int]:
    """A program's first line of JSON, its CPU seconds and its peak memory in bytes."""
    with subprocess.Popen(
        [programs()[program], *arguments.split()], stdout=subprocess.PIPE, text=True
    ) as process:
        output = process.stdout.read() if process.stdout else ""
        usage = os.wait4(process.pid, 0)[2]
    return (
        json.loads(output.splitlines()[0]),
        usage.ru_utime + usage.ru_stime,
        1024 * usage.ru_maxrss,
    )


@cache
def textbook(side: int) -> float:
    arguments = f"villain {side} {CRITICAL} {max(5, 20_000_000 // side**2)}"
    return min(
        float(execute("textbook", arguments)[0]["ns_per_site_sweep"]) for _ in range(2)
    )


def write_edges(name: str, tails: Any, heads: Any, lengths: Any) -> str:
    path = f"{SCRATCH.name}/{name}.csv"
    np.savetxt(
        path,
        np.c_[tails, heads, lengths],
        "%d,%d,%.17g",
        header="source,target,length",
        comments="",
    )
    return path


def torus_file(side: int) -> str:
    index = np.arange(side**2).reshape(side, side)
    heads = np.stack([np.roll(index, -1, axis) for axis in (1, 0)], -1).ravel()
    lengths = np.random.default_rng(0).uniform(0.5, 1.5, heads.size)
    return write_edges("torus", index.repeat(2), heads, lengths)


def sweeps() -> Iterator[Row]:
    """One sweep of the paper's algorithm, against textbook.cpp: ns for a vertex, or for two edges."""
    for simd in ("", "avx2"):
        for side in (64, 256, 1024, 4096):
            yield (
                f"torus {side}² {simd}",
                ours("sweep", f"torus:{side}x{side}", CRITICAL, simd=simd),
                textbook(side),
            )
    others = [
        ("torus:100x100", CRITICAL),
        ("box:333x333", CRITICAL),
        ("torus:97x97x97", 0.333),
    ]
    others += [("box:65x65x65", 0.333), ("torus:12x12x12x12", 0.22)]
    others += [("torus:256x256", beta) for beta in (0.1, 0.4, 2, 100, 1e4)]
    for graph, beta in others:
        yield (
            f"{graph}, β = {beta:g}",
            ours("sweep", graph, beta) * 2 / (graph.count("x") + 1),
            textbook(256),
        )
    for side in (256, 1024):
        yield (
            f"torus {side}² from a file, unequal lengths",
            ours("sweep", torus_file(side), CRITICAL),
            textbook(side),
        )
    one, two = (
        ours("sweep", "torus:4096x4096", CRITICAL, threads) for threads in (1, 2)
    )
    yield "torus 4096², two threads, against one", two, one


def accuracy() -> Iterator[Row]:
    """CPU nanoseconds × (relative error)² of the susceptibility, against textbook.cpp with `measure`."""
    for side, theirs, own in ((64, 60_000, 200_000), (256, 8_000, 20_000)):
        # Fifty bins give the textbook's squared error to 20% only, so four runs of different lengths are averaged.
        # Its warm-up, a fifth as many sweeps and unmeasured, takes about 15% more time, which is not held against it.
        costs = []
        for count in (theirs // 4, theirs // 2, 3 * theirs // 4, theirs):
            result, seconds, _ = execute(
                "textbook", f"villain {side} {CRITICAL} {count} measure"
            )
            costs.append(
                1e9
                * seconds
                / 1.15
                * (result["susceptibility"][1] / result["susceptibility"][0]) ** 2
            )
        options = f"--beta {CRITICAL} --sweeps {own} --threads 1 --seed 1 --json"
        result, seconds, _ = execute(
            "cablefield", f"run villain --graph torus:{side}x{side} {options}"
        )
        estimate = result["observables"]["susceptibility"]
        yield (
            f"torus {side}²",
            1e9 * seconds * (estimate["error"] / estimate["mean"]) ** 2,
            float(np.mean(costs)),
        )
    bare, measured = (
        ours(names, "torus:256x256", CRITICAL)
        for names in ("none", "susceptibility,edge_cosine")
    )
    yield (
        "measuring the default observables, against one sweep of `auto` (ns a vertex)",
        measured - bare,
        bare,
    )


def fields() -> Iterator[Row]:
    """Fields and sets, against scipy_baseline.py: ns for a vertex, or for a point of a bridge."""
    square = "box:1025x1025"
    jobs = [
        ("gff_2d", "gff", square),
        ("gff_3d", "gff", "box:129x129x129"),
        ("sign_clusters", "sign_clusters", square),
    ]
    jobs += [
        ("first_passage", "first_passage", square),
        ("circle_bridges", "circle_bridges", "cycle:100000"),
    ]
    for baseline, job, graph in jobs:
        own = ours(job, graph, CRITICAL if job == "circle_bridges" else 1.0)
        yield baseline, own, scipy_baseline.best_ns(*scipy_baseline.JOBS[baseline]())
    first, suited = ours("first_set", square), ours("gff", square)
    for job in ("wider_set", "narrower_set"):
        yield (
            f"a {job.replace('_', ' ')} on the same field, against the first",
            ours(job, square),
            first,
        )
    for side in (1000, 1010):
        yield (
            f"a field on {side}², against 1025²",
            ours("gff", f"box:{side}x{side}"),
            suited,
        )


def least_ns(work: Callable[[], object], repeats: int) -> float:
    def once() -> float:
        start = time.perf_counter()
        work()
        return time.perf_counter() - start

    return 1e9 * min(once() for _ in range(repeats))


def network() -> Iterator[Row]:
    """A free field on the Delaunay graph of 250,000 random points, against CHOLMOD: ns for a vertex."""
    from sksparse.cholmod import cholesky

    rng, size = np.random.default_rng(0), 250_000
    points = rng.random((size, 2))
    starts, heads = spatial.Delaunay(points).vertex_neighbor_vertices
    tails = np.repeat(np.arange(size), np.diff(starts))
    tails, heads = tails[tails < heads], heads[tails < heads]
    lengths = np.linalg.norm(points[tails] - points[heads], axis=1)

    def factor() -> Any:
        conductances = sparse.coo_array(
            (1 / lengths, (tails, heads)), shape=(size, size)
        )
        return cholesky(
            sparse.csc_matrix(sparse.csgraph.laplacian(conductances + conductances.T))[
                1:, 1:
            ]
        )

    def draw(factored: Any) -> Any:
        return factored.apply_Pt(
            factored.solve_Lt(
                rng.standard_normal(size - 1), use_LDLt_decomposition=False
            )
        )

    path, factored = write_edges("planar", tails, heads, lengths), factor()
    yield (
        "the first field, with its factorisation",
        ours("factor", path),
        least_ns(lambda: draw(factor()), 3) / size,
    )
    yield (
        "each further field",
        ours("gff", path),
        least_ns(lambda: draw(factored), 10) / size,
    )


def memory() -> Iterator[Row]:
    """Peak bytes of the command for a vertex, against one double."""
    sweep = "--update clusters --observe none --warmup 5 --sweeps 5"
    jobs = {
        f"sweeps on 4096², β = {beta}": f"run villain --graph torus:4096x4096 --beta {beta} {sweep}"
        for beta in (CRITICAL, 0.1)
    }
    jobs["a field and its first passage set on 4097²"] = (
        "explore gff --graph box:4097x4097 --first-passage -1"
    )
    for work, arguments in jobs.items():
        yield (
            work,
            execute("cablefield", f"{arguments} --threads 1 --seed 1 --json")[2]
            / 4096**2,
            8,
        )


def main() -> None:
    sections = {
        section.__name__: section
        for section in (sweeps, accuracy, fields, network, memory)
    }
    for section in [sections[name] for name in sys.argv[1:] or sections]:
        print(
            f"\n{section.__doc__}\n\n| work | ours | baseline | ratio |\n| --- | --- | --- | --- |"
        )
        for work, own, baseline in section():
            print(
                f"| {work.strip()} | {own:.4g} | {baseline:.4g} | {baseline / own:.3g}× |",
                flush=True,
            )


if __name__ == "__main__":
    main()
