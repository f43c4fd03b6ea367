"""An observable of your own, inside the edges: the variance along a cable, and a chance."""

import numpy as np

import cablefield as cf

graph = cf.Graph.from_edges([(0, 1, 0.8), (1, 2, 0.5), (0, 2, 1.9)], boundary=[0])
points = graph.point(edge=2, offset=np.linspace(0.1, 1.8, 4))
mine = {
    "square": lambda field: field.at(points) ** 2,
    "reached": lambda field: points[2] in field.first_passage_set(-1.0),
}
run = cf.GFF(graph).run(observe=mine, sweeps=10_000, seed=1)

print(run)
print("the exact variances:", [round(graph.green(x, x), 4) for x in points])
