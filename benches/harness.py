"""Building and timing the programs that the sections of the benchmark compare."""

import json
import os
import subprocess
import tempfile
import time
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from scipy import spatial

HERE = Path(__file__).resolve().parent
SCRATCH = tempfile.TemporaryDirectory()
CRITICAL = {"villain": 0.752, "xy": 1.1199}
RELEASED = "fdfeccb"

Row = tuple[str, float, float]
"""The work, our figure and the baseline's."""


@cache
def programs() -> dict[str, str]:
    """The paths of the command, the timing harness and the textbook sweep, freshly built."""
    build = [
        "cargo",
        "build",
        "--release",
        "--bin",
        "cablefield",
        "--bench",
        "jobs",
        "--message-format",
        "json",
    ]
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


@cache
def released() -> str:
    """The path of the command of version 0.1.0, built from this repository's history."""
    source = Path(SCRATCH.name) / "released"
    subprocess.check_call(["git", "clone", "-q", "--no-checkout", HERE.parent, source])
    subprocess.check_call(["git", "checkout", "-q", RELEASED], cwd=source)
    target = HERE.parent / "target" / "released"
    build = ["cargo", "build", "--release", "--bin", "cablefield"]
    subprocess.check_call([*build, "--target-dir", target], cwd=source)
    return str(target / "release" / "cablefield")


@cache
def package() -> Any:
    """The Python package, held to one thread. Its pool is made at the first large job."""
    import cablefield

    os.environ["RAYON_NUM_THREADS"] = "1"
    cablefield.GFF("box:513x513").sample(0)
    del os.environ["RAYON_NUM_THREADS"]
    return cablefield


def ours(
    job: str,
    graph: str,
    beta: float = 1.0,
    threads: int = 1,
    simd: str = "",
    model: str = "villain",
    only_serial: bool = False,
    **parameters: Any,
) -> float:
    """Nanoseconds for each unit of a job of jobs.rs."""
    spec = json.dumps({"model": model, "beta": beta, **parameters})
    command = [programs()["jobs"], job, graph, str(beta), str(threads), spec]
    variables = {"CABLEFIELD_SIMD": simd} | (
        {"ONLY_SERIAL": "1"} if only_serial else {}
    )
    return float(subprocess.check_output(command, env=os.environ | variables))


def execute(program: str, arguments: str) -> tuple[Any, float, int]:
    """A program's first line of JSON, its CPU seconds and its peak memory in bytes."""
    path = released() if program == "released" else programs()[program]
    # A child of this process would start with this process's peak.
    with tempfile.NamedTemporaryFile("r") as usage:
        timed = ["time", "-f", "%U %S %M", "-o", usage.name, path]
        output = subprocess.check_output([*timed, *arguments.split()], text=True)
        user, system, kilobytes = usage.read().split()
    first = json.loads(output.splitlines()[0])
    return first, float(user) + float(system), 1024 * int(kilobytes)


@cache
def textbook(side: int, model: str = "villain") -> float:
    arguments = f"{model} {side} {CRITICAL[model]} {max(5, 20_000_000 // side**2)}"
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


def planar_points(size: int) -> Any:
    """Random points in a square, one to a unit of area."""
    return np.random.default_rng(0).random((size, 2)) * size**0.5


def planar_edges(size: int) -> tuple[Any, Any, Any]:
    """The Delaunay graph of those points: a stand-in for a road network."""
    points = planar_points(size)
    starts, heads = spatial.Delaunay(points).vertex_neighbor_vertices
    tails = np.repeat(np.arange(size), np.diff(starts))
    tails, heads = tails[tails < heads], heads[tails < heads]
    return tails, heads, np.linalg.norm(points[tails] - points[heads], axis=1)


def torus_file(side: int) -> str:
    index = np.arange(side**2).reshape(side, side)
    heads = np.stack([np.roll(index, -1, axis) for axis in (1, 0)], -1).ravel()
    lengths = np.random.default_rng(0).uniform(0.5, 1.5, heads.size)
    return write_edges("torus", index.repeat(2), heads, lengths)


def least_ns(
    work: Callable[..., object],
    repeats: int,
    prepare: Callable[[], tuple[Any, ...]] = tuple,
    clock: Callable[[], float] = time.perf_counter,
) -> float:
    """The least nanoseconds of `work` on the arguments that `prepare` gives, untimed."""

    def once() -> float:
        arguments = prepare()
        start = clock()
        work(*arguments)
        return clock() - start

    return 1e9 * min(once() for _ in range(repeats))


def wall_ns(arguments: str, repeats: int = 3) -> float:
    """The least wall time of the command."""
    return least_ns(lambda: execute("cablefield", f"{arguments} --json"), repeats)
