"""The chance that a sign cluster of the free field in three dimensions reaches distance 4."""

import cablefield as cf

run = cf.GFF("box:17x17x17").run(observe="one_arm", radius=4, rel_error=0.01, seed=1)
print(f"{run['one_arm']} from {run.chains * run.sweeps} independent clusters")
