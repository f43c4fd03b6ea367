"""Times the loading of large networks beside NetworkX and pandas.

    python benches/files.py [--edges 1000000] [--cases csv-numbers graphml]

Each network joins random pairs among half as many vertices as it has edges, which
is the worst order for a cache. Every run is a new process that times its own
loading from the page cache. The programs take turns, and the best run of each
counts. The exit status is 1 if a target is missed.
"""

import argparse
import json
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import networkx as nx
import numpy as np
import pandas as pd

ROOT = Path(__file__).resolve().parent.parent
RUNS = 7

LABELS: dict[str, Callable[[int], str]] = {
    "csv-numbers": str,
    "csv-osm-ids": lambda vertex: str(5_000_000_000 + 977 * vertex),
    "csv-names": lambda vertex: f"n{vertex}",
    "graphml": lambda vertex: f"n{vertex}",
}


@dataclass(frozen=True)
class Cost:
    """What it takes to load one file."""

    seconds: float
    peak_bytes: int | None


def build() -> Path:
    """Builds the example that loads a file, and returns its path."""
    command = "cargo build --release -p cablefield-files --example load"
    output = subprocess.check_output(
        [*command.split(), "--quiet", "--message-format=json"], cwd=ROOT
    )
    messages = map(json.loads, output.splitlines())
    return next(Path(m["executable"]) for m in messages if m.get("executable"))


def generate(loader: Path, case: str, edges: int, folder: Path) -> Path:
    """Writes a network in which no two edges have the same ends."""
    rng = np.random.default_rng(1)
    ends = rng.integers(edges // 2, size=(edges + edges // 10, 2))
    ends = ends[~pd.DataFrame(np.sort(ends)).duplicated().to_numpy()][:edges]
    table = pd.DataFrame(ends, columns=["source", "target"]).map(LABELS[case])
    table["length"] = rng.uniform(1, 500, edges).round(3)
    path = folder / f"{case}-{edges}.csv"
    table.to_csv(path, index=False)
    if case != "graphml":
        return path
    converted = path.with_suffix(".graphml")
    subprocess.check_output([loader, path, "--out", converted])
    return converted


def run(*command: str | Path) -> Cost:
    """The cost that a process reports."""
    report = json.loads(subprocess.check_output(command))
    return Cost(report["seconds"], report.get("peak_bytes"))


def take_turns(*commands: list[str | Path]) -> list[Cost]:
    """The fastest run of each command."""
    rounds = [[run(*command) for command in commands] for _ in range(RUNS)]
    return [
        min(runs, key=lambda cost: cost.seconds) for runs in zip(*rounds, strict=True)
    ]


def with_pandas(path: Path) -> None:
    """Reads a CSV and numbers its vertices."""
    table = pd.read_csv(path)
    pd.factorize(pd.concat([table["source"], table["target"]], ignore_index=True))


def with_networkx(path: Path) -> None:
    """Reads a file into the simplest kind of graph, which is the fastest."""
    if path.suffix == ".graphml":
        nx.read_graphml(path)
        return
    with path.open() as lines:
        next(lines)
        nx.parse_edgelist(lines, delimiter=",", data=[("length", float)])


BASELINES = {"pandas": with_pandas, "networkx": with_networkx}


def check(what: str, ratio: float, *, least: float = 0, most: float = np.inf) -> bool:
    """Prints a ratio beside its target, and tells whether it is met."""
    met = least <= ratio <= most
    target = f"at least {least}" if least else f"at most {most}"
    print(f"  {what:<32}{ratio:6.1f}x  {target}{'' if met else '  MISSED'}")
    return met


def compare(loader: Path, case: str, edges: int, folder: Path) -> bool:
    """Runs one case, and tells whether it meets every target."""
    path, tenth = (generate(loader, case, n, folder) for n in (edges, edges // 10))
    baseline: list[str | Path] = [sys.executable, __file__, "--time"]
    rivals = [[*baseline, "pandas", path]] if path.suffix == ".csv" else []
    ours, small, *pandas = take_turns([loader, path], [loader, tenth], *rivals)
    megabytes = (ours.peak_bytes or np.nan) / 1e6
    print(f"{case}: {edges} edges in {ours.seconds:.3f} s and {megabytes:.0f} MB")

    seconds = run(*baseline, "networkx", path).seconds
    met = [check(f"NetworkX, {seconds:.2f} s", seconds / ours.seconds, least=10)]
    for seconds in (cost.seconds for cost in pandas):
        met.append(check(f"pandas, {seconds:.3f} s", seconds / ours.seconds, least=1))
    met.append(check("time, against a tenth", ours.seconds / small.seconds, most=12))
    if ours.peak_bytes and small.peak_bytes:
        growth = ours.peak_bytes / small.peak_bytes
        met.append(check("memory, against a tenth", growth, most=12))
    return all(met)


def main() -> None:
    """Runs the cases that the command line asks for."""
    parser = argparse.ArgumentParser(description="Times the loading of networks.")
    parser.add_argument("--edges", type=int, default=1_000_000)
    parser.add_argument("--cases", nargs="+", choices=LABELS, default=list(LABELS))
    parser.add_argument("--time", nargs=2, metavar=("BASELINE", "FILE"))
    arguments = parser.parse_args()
    if arguments.time:
        name, file = arguments.time
        start = time.perf_counter()
        BASELINES[name](Path(file))
        print(json.dumps({"seconds": time.perf_counter() - start}))
        return
    loader = build()
    with tempfile.TemporaryDirectory() as folder:
        met = [
            compare(loader, case, arguments.edges, Path(folder))
            for case in arguments.cases
        ]
    sys.exit(not all(met))


if __name__ == "__main__":
    main()
