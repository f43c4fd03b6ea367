"""Prints pyerrors' error and tau for tests/series.csv: of each column's mean, and of a ratio of the two.

The test `errors_agree_with_pyerrors` holds these figures.
"""

from pathlib import Path

import numpy as np
import pyerrors


def main() -> None:
    rows = np.loadtxt(
        Path(__file__).parents[1] / "tests" / "series.csv", delimiter=",", skiprows=1
    )
    first, second = (pyerrors.Obs([column], ["chain"]) for column in rows.T)
    figures = []
    for quantity in (first, second, second / first**2):
        quantity.gamma_method()
        figures.append([float(quantity.dvalue), float(quantity.e_tauint["chain"])])
    print(figures)


if __name__ == "__main__":
    main()
