"""Tries the error bars on hard cases with exact answers, and prints a Markdown table.

    python benches/calibrate.py [--runs N] [--samples N] [PART_OF_A_NAME ...]

It needs `pip install . --group dev`. A score is the distance from the answer, in errors.
Each run has one, and so has the mean over a case's samples. It exits with 1 if a score
is above 5, or if clearly fewer than 95% are within 2.
"""

import argparse
import sys
import time

import numpy as np
from calibration.scores import CASES, of_runs, of_samples


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", default=[""])
    parser.add_argument("--runs", type=int, default=12)
    parser.add_argument("--samples", type=int, default=60)
    parser.add_argument("--first-seed", type=int, default=0)
    asked = parser.parse_args()
    runs = range(asked.first_seed, asked.first_seed + asked.runs)
    samples = range(asked.first_seed, asked.first_seed + asked.samples)

    print(
        "| case | answer | runs withheld | rms score | worst | samples refused | their score | CPU s |"
    )
    print("| --- " * 8 + "|")
    scores: list[float] = []
    for name, build in CASES.items():
        if not any(part in name for part in asked.names):
            continue
        case, start = build(), time.process_time()
        of_each_run = np.array(of_runs(case, runs))
        of_mean, refused = of_samples(case, samples)
        scores += [*of_each_run, *of_mean]
        given = of_each_run[~np.isnan(of_each_run)]
        spread = (
            f"{np.sqrt(np.mean(given**2)):.2f} | {np.abs(given).max():.1f}"
            if len(given)
            else "|"
        )
        sampled = f"{refused} | {of_mean[0]:.1f}" if of_mean else "|"
        print(
            f"| {name} | {case.answer:.6g} | {len(runs) - len(given)} | {spread} | {sampled} "
            f"| {time.process_time() - start:.0f} |",
            flush=True,
        )

    given = np.abs([score for score in scores if not np.isnan(score)])
    within = np.mean(given <= 2)
    print(
        f"\n{len(given)} numbers were given and {len(scores) - len(given)} withheld. "
        f"{within:.1%} are within 2 errors, and the worst is {given.max():.1f} off."
    )
    sys.exit(int(given.max() > 5 or within < 0.94 - 3 * np.sqrt(0.05 / len(given))))


if __name__ == "__main__":
    main()
