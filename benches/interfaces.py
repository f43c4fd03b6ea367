"""The command and Python beside Rust; pictures, files and stored runs."""

import shutil
import subprocess
import sys
from collections.abc import Iterator
from functools import partial

from harness import HERE, SCRATCH, Row, execute, least_ns, ours, package, wall_ns


def interfaces() -> Iterator[Row]:
    """Python and the command on one thread, against the same work in Rust: ns for a vertex."""
    cf = package()
    gff, villain = cf.GFF("box:2049x2049"), cf.Villain("torus:256x256", 0.752)
    rust = ours("first_passage", "box:2049x2049")

    def explore(seed: int) -> float:
        return gff.sample(seed).first_passage_set(-1).length

    times = [least_ns(partial(explore, seed), 3) for seed in range(5)]
    yield "Python: a field and its set on 2049²", sum(times) / 5 / 2049**2, rust
    line = "explore gff --graph box:2049x2049 --first-passage -1 --threads 1 --seed"
    yield (
        "the command, with its start",
        sum(wall_ns(f"{line} {seed}") for seed in range(5)) / 5 / 2049**2,
        rust,
    )

    rust, work = (
        ours("susceptibility,edge_cosine", "torus:256x256", 0.752),
        1000 * 256**2,
    )
    run = partial(villain.run, sweeps=1000, warmup=0, chains=1, threads=1)
    yield "Python: a run on 256²", least_ns(run, 3) / work, rust
    line = "run villain --graph torus:256x256 --beta 0.752 --sweeps 1000 --warmup 0 --chains 1 --threads 1"
    yield "the command", wall_ns(line) / work, rust

    kite = cf.GFF(
        cf.Graph.from_edges(
            [(0, 1, 0.8), (1, 2, 0.5), (0, 2, 1.9), (2, 3, 1.1), (1, 3, 0.5)], [0]
        )
    )
    small = least_ns(
        lambda: [
            kite.sample(seed).first_passage_set(-1).length for seed in range(1000)
        ],
        20,
    )
    yield (
        "Python: a field and its set on five edges, in ns, against 20 µs",
        small / 1000,
        20_000,
    )


def writers() -> Iterator[Row]:
    """The whole command on 2049², with --out, against the same with none: ms."""
    line = "explore gff --graph box:2049x2049 --seed 1 --first-passage -1"
    for command, formats in (
        ("sample gff --graph box:2049x2049 --seed 1", "png svg npz csv json"),
        (line, "png npz csv"),
    ):
        bare = wall_ns(command)
        for extension in formats.split():
            yield (
                f"{command.split()[0]}, .{extension}",
                wall_ns(f"{command} --out {SCRATCH.name}/out.{extension}", 2) / 1e6,
                bare / 1e6,
            )


def stores() -> Iterator[Row]:
    """Long runs: seconds, or megabytes, against what each row says."""
    folder = f"{SCRATCH.name}/store"
    scan = "run villain --graph torus:64x64 --graph torus:128x128 --beta 0.7:0.8:0.05 --seed 1"

    def stored(line: str) -> float:
        shutil.rmtree(folder, ignore_errors=True)
        return wall_ns(f"{line} --store {folder}", 1) / 1e9

    line = f"{scan} --sweeps 10000"
    plain, kept = map(
        min,
        zip(*((wall_ns(line, 1) / 1e9, stored(line)) for _ in range(3)), strict=True),
    )
    yield "a scan with --store, against none", kept, plain
    yield (
        "a scan on two threads, against one",
        *(wall_ns(f"{line} --threads {count}", 2) / 1e9 for count in (2, 1)),
    )
    line = "run villain --graph torus:4x4 --seed 1 --json --sweeps"
    yield (
        "the memory of 10⁷ sweeps, against 10⁵",
        *(
            execute("cablefield", f"{line} {count}")[2] / 1e6
            for count in ("1e7", "1e5")
        ),
    )
    stored(
        "run gff --graph path:2 --beta 0.501:1:0.001 --chains 20 --sweeps 20000 --seed 1"
    )
    yield (
        "`report` on 10,000 chains of 20,000 sweeps, against 10 s",
        wall_ns(f"report {folder}", 2) / 1e9,
        10,
    )


def readers() -> Iterator[Row]:
    """Loading large networks beside NetworkX and pandas. `files.py` prints its own table."""
    subprocess.run([sys.executable, HERE / "files.py"], check=False)
    yield from ()
