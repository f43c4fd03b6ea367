"""A field along the edges of your own network: python network.py [FILE]."""

import sys
from pathlib import Path

import numpy as np

import cablefield as cf

town = Path(__file__).resolve().parents[2] / "data" / "town.json"
graph = cf.Graph(sys.argv[1] if len(sys.argv) > 1 else town)
print(graph, *graph.notes, sep="\n")

# An edge lasts its length over beta, so beta is in the file's unit of length.
street = np.median(graph.lengths)
field = cf.Villain(graph, beta=4 * street).sample(seed=1)
mesh = field.refine(spacing=street / 10)
print(f"{len(mesh)} points, the first on edge {mesh.edge[0]}:", mesh.value[:4])
field.picture().save("network.png")
