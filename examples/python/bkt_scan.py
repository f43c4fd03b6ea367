"""A scan across the BKT transition, on a pool of processes and kept in a folder.

Run it again and it resumes. Any executor will do: for Dask, `Client().get_executor()`.
examples/scan.sbatch does the same on SLURM.
"""

from concurrent.futures import ProcessPoolExecutor

import numpy as np

import cablefield as cf

if __name__ == "__main__":
    with ProcessPoolExecutor() as pool:
        runs = cf.scan(
            cf.Villain,
            ["torus:8x8", "torus:16x16", "torus:32x32"],
            np.linspace(0.6, 0.9, 7).round(2),
            observe=["helicity_modulus", "susceptibility"],
            sweeps=4000,
            seed=1,
            store="bkt",
            executor=pool,
        )
    print(runs)
    runs.save("bkt.csv")
    runs.save("bkt.png")
