"""Times cablefield beside its baselines, in one run, and prints the ratios as Markdown tables.

    python benches/run.py [SECTION ...]

It needs g++, git, GNU time, and `pip install . --group dev`. The sections `network` and `peers` are skipped without scikit-sparse and
pyalps. Everything runs on one thread unless a row says otherwise, but for `writers` and `readers`. Leave the machine alone meanwhile.
"""

import os
import sys

# The variables must be set before NumPy and cablefield are loaded.
os.environ["OPENBLAS_NUM_THREADS"] = os.environ["OMP_NUM_THREADS"] = "1"

import baselines
import domains
import estimators
import explored
import geometry
import heights
import interfaces
import lazy
import neighbours
import operations
import parts
import solvers
import soups
import threads

SECTIONS = [
    *(
        baselines.sweeps,
        baselines.first_release,
        baselines.accuracy,
        estimators.estimators,
        baselines.fields,
        baselines.network,
        solvers.solvers,
        soups.soups,
        baselines.peers,
        baselines.memory,
    ),
    *(
        neighbours.models,
        heights.heights,
        neighbours.explorations,
        neighbours.observables,
        neighbours.shapes,
        neighbours.growth,
    ),
    threads.threads,
    domains.domains,
    lazy.lazy,
    *(operations.operations, operations.formats, operations.pictures),
    *(explored.explored, explored.meshes),
    parts.parts,
    geometry.geometry,
    *(interfaces.interfaces, interfaces.writers, interfaces.stores, interfaces.readers),
]


def main() -> None:
    sections = {section.__name__: section for section in SECTIONS}
    if not sections.keys() >= set(sys.argv[1:]):
        sys.exit(f"choose sections from {', '.join(sections)}")
    for section in [sections[name] for name in sys.argv[1:] or sections]:
        print(f"\n{section.__doc__}\n", flush=True)
        try:
            for index, (work, own, baseline) in enumerate(section()):
                if index == 0:
                    print(
                        "| work | ours | baseline | ratio |\n| --- | --- | --- | --- |"
                    )
                print(
                    f"| {work.strip()} | {own:.4g} | {baseline:.4g} | {baseline / own:.3g}× |",
                    flush=True,
                )
        except ModuleNotFoundError as missing:
            print(f"Skipped, for lack of {missing.name}.")


if __name__ == "__main__":
    main()
