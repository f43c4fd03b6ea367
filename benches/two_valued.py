"""The mean length of a two-valued set on square boxes, if no hole had both values on its rim.

    python benches/two_valued.py 2      # for the band (−2λ, 2λ)

While the set is explored, the conditional mean at a point x is a Brownian motion whose time is the drop in the resistance
from x. The set has x if that time reaches G(x,x). With rims of one value the motion stops only at ±a, so the chance is that
of staying in (−a, a) for so long. A rim with both values stops it sooner, so in general this is an upper bound.
"""

import sys

import numpy as np
from numpy.typing import NDArray

Reals = NDArray[np.float64]
LAMBDA = (np.pi / 8) ** 0.5


def survival(times: Reals, level: float) -> Reals:
    """The chance that Brownian motion stays within ±level, by interpolating its series."""
    grid = np.linspace(0.002, 3, 30_000)
    odd = np.arange(1, 400, 2)[:, None]
    decays = np.exp(-((odd * np.pi / level) ** 2) * grid / 8)
    chances = (4 / np.pi * (-1) ** (odd // 2) / odd * decays).sum(axis=0)
    return np.interp(times, grid, chances)


def mean_length(side: int, level: float) -> float:
    """The integral of that chance over a box with this many edges a side."""
    momenta = np.arange(1, side) * np.pi / side
    energies = 2 - 2 * np.cos(momenta)
    modes = (2 / side) ** 0.5 * np.sin(np.outer(np.arange(side + 1), momenta))
    across = 1 / (energies[:, None] + energies) @ (modes**2).T
    # G(x,x) at each vertex, and G(x,y) between the ends of each edge along the first axis.
    variances = modes**2 @ across
    covariances = modes[1:] * modes[:-1] @ across
    length = 0.0
    for node, weight in zip(*np.polynomial.legendre.leggauss(4), strict=True):
        f = (node + 1) / 2
        from_ends = (1 - f) ** 2 * variances[:-1] + f**2 * variances[1:]
        green = from_ends + f * (1 - f) * (2 * covariances + 1)
        # The weights add up to 2, which counts the other axis.
        length += weight * survival(green, level).sum()
    return length


if __name__ == "__main__":
    for side in (64, 128, 256, 512, 1024):
        print(side, round(mean_length(side, float(sys.argv[1]) * LAMBDA), 1))
