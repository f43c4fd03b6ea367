"""Sweeps, fields and sets beside the textbook sweep, the SciPy scripts and the peers."""

import subprocess
from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np
import scipy_baseline
from harness import (
    CRITICAL,
    SCRATCH,
    Row,
    execute,
    least_ns,
    ours,
    planar_edges,
    textbook,
    torus_file,
    write_edges,
)
from scipy import sparse

VILLAIN = CRITICAL["villain"]


def sweeps() -> Iterator[Row]:
    """One sweep of the paper's algorithm, against textbook.cpp: ns for a vertex, or for two edges."""
    for simd in ("", "avx2"):
        for side in (64, 256, 1024, 4096):
            yield (
                f"torus {side}² {simd}",
                ours("sweep", f"torus:{side}x{side}", VILLAIN, simd=simd),
                textbook(side),
            )
    others = [
        ("torus:100x100", VILLAIN),
        ("box:333x333", VILLAIN),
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
            ours("sweep", torus_file(side), VILLAIN),
            textbook(side),
        )
    for size in (5000, 100_000, 1_000_000):
        tails, heads, lengths = planar_edges(size)
        spent = ours("sweep", write_edges("planar", tails, heads, lengths), VILLAIN)
        yield (
            f"a Delaunay network of {size}",
            spent * 2 * size / len(tails),
            textbook(256),
        )


def first_release() -> Iterator[Row]:
    """The command's warm-up with `--update clusters`, against version 0.1.0: CPU ns for a vertex."""
    for model, beta in CRITICAL.items():
        for side in (100, 256, 1500):
            count = 700_000_000 // side**2
            run = f"run {model} --graph torus:{side}x{side} --beta {beta} --update clusters --warmup {count}"
            run += " --sweeps 2 --observe binder --chains 1 --threads 1 --seed 1 --json"
            turns = [
                [execute(program, run)[1] for program in ("cablefield", "released")]
                for _ in range(3)
            ]
            own, old = 1e9 * np.min(turns, axis=0) / (count * side**2)
            yield f"{model} on {side}²", own, old


def cost_of_accuracy(model: str, side: int, sweeps: int) -> float:
    options = f"--beta {CRITICAL[model]} --sweeps {sweeps} --threads 1 --seed 1 --json"
    result, seconds, _ = execute(
        "cablefield", f"run {model} --graph torus:{side}x{side} {options}"
    )
    estimate = result["observables"]["susceptibility"]
    return float(1e9 * seconds * (estimate["error"] / estimate["mean"]) ** 2)


def accuracy() -> Iterator[Row]:
    """CPU nanoseconds × (relative error)² of the susceptibility, against textbook.cpp with `measure`."""
    for model, beta in CRITICAL.items():
        for side, theirs, own in ((64, 40_000, 100_000), (256, 4_000, 10_000)):
            # Fifty bins give the textbook's squared error to 20% only, so four runs of different lengths are averaged.
            # Its warm-up, a fifth as many sweeps and unmeasured, takes about 15% more time, which is not held against it.
            costs = []
            for count in (theirs // 4, theirs // 2, 3 * theirs // 4, theirs):
                result, seconds, _ = execute(
                    "textbook", f"{model} {side} {beta} {count} measure"
                )
                mean, error = result["susceptibility"]
                costs.append(1e9 * seconds / 1.15 * (error / mean) ** 2)
            yield (
                f"{model} on {side}²",
                cost_of_accuracy(model, side, own),
                float(np.mean(costs)),
            )
    bare, measured = (
        ours(names, "torus:256x256", VILLAIN)
        for names in ("none", "susceptibility,edge_cosine")
    )
    yield (
        "measuring the default observables, against one default sweep (ns a vertex)",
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
        ("first_passage_levels", "first_passage_levels", square),
        ("circle_bridges", "circle_bridges", "cycle:100000"),
    ]
    for baseline, job, graph in jobs:
        theirs = scipy_baseline.best_ns(*scipy_baseline.JOBS[baseline]())
        beta = VILLAIN if job == "circle_bridges" else 1.0
        for simd in ("", "avx2"):
            yield f"{baseline} {simd}", ours(job, graph, beta, simd=simd), theirs
    yield (
        "connected at 100 levels, against one",
        ours("connected_at_100", square),
        ours("connected_at_1", square),
    )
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


def network() -> Iterator[Row]:
    """A free field on the Delaunay graph of 250,000 random points, against CHOLMOD: ns for a vertex."""
    from sksparse.cholmod import cholesky

    rng, size = np.random.default_rng(0), 250_000
    tails, heads, lengths = planar_edges(size)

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


def peers() -> Iterator[Row]:
    """CPU nanoseconds × (relative error)² of XY's susceptibility, against the cluster update of ALPS's spinmc."""
    import pyalps

    for side, theirs, own in ((64, 60_000, 50_000), (256, 5_000, 5_000)):
        job = {
            "MODEL": "XY",
            "LATTICE": "square lattice",
            "L": side,
            "T": 1 / CRITICAL["xy"],
            "J": 1,
        }
        job |= {"UPDATE": "cluster", "THERMALIZATION": theirs // 20, "SWEEPS": theirs}
        prefix = f"{SCRATCH.name}/alps{side}"
        spinmc = ["spinmc", "--Tmin", "1", pyalps.writeInputFiles(prefix, [job])]
        cost = least_ns(
            partial(subprocess.check_output, spinmc, stderr=subprocess.DEVNULL), 1
        )
        square = pyalps.loadMeasurements([f"{prefix}.task1.out.h5"], "Magnetization^2")[
            0
        ][0].y[0]
        yield (
            f"torus {side}²",
            cost_of_accuracy("xy", side, own),
            cost * (square.error / square.mean) ** 2,
        )


def memory() -> Iterator[Row]:
    """Peak bytes of the command for a vertex, against one double."""
    sweep = "--update clusters --observe none --warmup 5 --sweeps 5"
    jobs = {
        f"sweeps on 4096², β = {beta}": f"run villain --graph torus:4096x4096 --beta {beta} {sweep}"
        for beta in (VILLAIN, 0.1)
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
