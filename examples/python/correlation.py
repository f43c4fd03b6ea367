"""The paper's claim: <cos k theta_x> beside the chance that x is joined to the boundary."""

import cablefield as cf

names = ["cos", "connected", "cos2", "doubly_connected"]
runs = cf.scan(cf.Villain, "box:17x17", [0.5, 0.75, 1.0, 1.5], observe=names, seed=1)

print(f"{'beta':6}" + "".join(f"{name:20}" for name in names))
for run in runs:
    print(f"{run.beta:<6}" + "".join(f"{run[name]!s:20}" for name in names))
runs.save("correlation.png")
