"""Finds the roughening of integer heights, or Villain's transition, on the square lattice.

    python benches/transitions.py heights|villain [--sweeps N] [--seed N] [--store DIR]

It needs `pip install . --group dev`. On a torus of side L, the heights' `roughness` and
Villain's `helicity_modulus` are both a stiffness (2 + x)/π, where x follows the flow of
Kosterlitz and Thouless. To two loops, with l = ln L,

    dx/dl = −(x² − D)(1 + x/2 + b x²).

D is proportional to the distance from the transition, where x falls only as 1/l. So no
curves cross there, and all sizes and βs are fitted to this flow at once, with a term in
1/L² for the lattice. The next order is not known. The error for finite size is what the
fit moves by, in quadrature: when b is ±2 in place of 0, when the lattice's term is in
ln L/L², and when the smallest size is left out.
"""

import argparse
import warnings
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from scipy import integrate, optimize

import cablefield as cf

Array = NDArray[np.float64]

SIDES = (8, 12, 16, 24, 32, 64, 128)
NEXT_ORDER = 2.0


def with_windings(stiffness: Array) -> Array:
    """The helicity modulus of a torus, which its windings lower."""
    weight = 2 * np.exp(-2 * np.pi**2 * stiffness)
    return stiffness - (2 * np.pi * stiffness) ** 2 * weight / (1 + weight)


@dataclass
class Transition:
    model: type[cf.Model]
    observable: str
    #: The observable, for a stiffness.
    of_stiffness: Callable[[Array], Array]
    betas: tuple[float, ...]
    #: Those of each chain on the largest torus. Smaller ones are cheaper, and get more.
    sweeps: int


TRANSITIONS = {
    "heights": Transition(
        cf.IntegerGFF, "roughness", np.asarray, (1.318, 1.33, 1.342), 160_000
    ),
    "villain": Transition(
        cf.Villain, "helicity_modulus", with_windings, (0.747, 0.752, 0.757), 70_000
    ),
}


def measure(
    transition: Transition, sweeps: int, seed: int, store: Path | None
) -> Array:
    """Rows of a side, a β, a mean and its error."""
    rows = []
    for side in SIDES:
        runs = cf.scan(
            transition.model,
            f"torus:{side}x{side}",
            transition.betas,
            observe=transition.observable,
            sweeps=round(sweeps * (SIDES[-1] / side) ** 0.75),
            seed=seed,
            store=store and store / str(side),
        )
        estimates = [run[transition.observable] for run in runs]
        if any(own.error is None or np.isnan(own.error) for own in estimates):
            raise SystemExit(
                f"a run on the side {side} has no error: give more --sweeps"
            )
        print(f"| {side} | {' | '.join(map(str, estimates))} |", flush=True)
        for run, estimate in zip(runs, estimates, strict=True):
            rows.append([side, run.beta, estimate.mean, estimate.error])
    return np.array(rows)


def fit(
    transition: Transition, rows: Array, b: float = 0, logarithms: int = 0
) -> tuple[float, float, str]:
    """The critical β, its statistical error, and χ² over its degrees of freedom."""
    sides, betas, means, errors = rows.T
    middle = np.mean(transition.betas)
    artefacts = np.log(sides) ** logarithms / sides**2
    spans = np.log(sides / SIDES[0])

    def residuals(parameters: Array) -> Array:
        critical, rate, lattice, *first_x = parameters
        distance = rate * (betas - critical)

        def flow(_: float, x: Array) -> Array:
            # Each row covers its own span of l in unit time.
            return -spans * (x**2 - distance) * (1 + x / 2 + b * x**2)

        start = np.polyval(first_x, betas - middle)
        x = integrate.solve_ivp(flow, (0, 1), start, rtol=1e-10, atol=1e-12).y[:, -1]
        fitted = transition.of_stiffness((2 + x) / np.pi) + lattice * artefacts
        return (fitted - means) / errors

    # The stiffness rises with β for Villain, and falls for the heights.
    slope = np.pi * np.polyfit(betas, means, 1)[0]
    guess = [middle, slope / 2, 0, 0, slope, np.pi * means[0] - 2]
    found = optimize.least_squares(residuals, guess, jac="3-point", x_scale="jac")
    covariance = np.linalg.inv(found.jac.T @ found.jac)
    quality = f"{2 * found.cost:.1f}/{len(rows) - len(guess)}"
    return found.x[0], np.sqrt(covariance[0, 0]), quality


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("transition", choices=TRANSITIONS)
    parser.add_argument("--sweeps", type=int)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--store", type=Path)
    asked = parser.parse_args()
    warnings.filterwarnings("ignore", "vertex .* is pinned")
    transition = TRANSITIONS[asked.transition]

    print(f"| L | {' | '.join(f'β = {beta}' for beta in transition.betas)} |")
    print("| --- " * (1 + len(transition.betas)) + "|")
    rows = measure(
        transition, asked.sweeps or transition.sweeps, asked.seed, asked.store
    )

    fits = {
        "all sizes": fit(transition, rows),
        f"b = {NEXT_ORDER:+}": fit(transition, rows, NEXT_ORDER),
        f"b = {-NEXT_ORDER:+}": fit(transition, rows, -NEXT_ORDER),
        "ln L/L²": fit(transition, rows, logarithms=1),
        f"L > {SIDES[0]}": fit(transition, rows[rows[:, 0] > SIDES[0]]),
    }
    print("\n| fit | β | χ²/dof |\n| --- | --- | --- |")
    for name, (beta, error, quality) in fits.items():
        print(f"| {name} | {beta:.5f} ± {error:.5f} | {quality} |")

    (beta, statistical, _), *others = fits.values()
    above, below, *rest = (abs(other - beta) for other, _, _ in others)
    finite_size = np.linalg.norm([max(above, below), *rest])
    print(
        f"\nβ = {beta:.4f} ± {np.hypot(statistical, finite_size):.4f}: "
        f"{statistical:.4f} statistical, and {finite_size:.4f} for finite size"
    )


if __name__ == "__main__":
    main()
