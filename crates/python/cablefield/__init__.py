"""Random fields on cable systems, with their local sets and clusters.

>>> import cablefield as cf
>>> field = cf.GFF(cf.Graph("box:33x33")).sample(seed=1)
>>> above = field.first_passage_set(-1.0)
>>> set(field.at(above.boundary).tolist())
{-1.0}
"""

from cablefield import _core
from cablefield.catalogue import (
    GFF,
    ON,
    XY,
    Chain,
    DiluteIsing,
    DilutePotts,
    IntegerGFF,
    LoopSoup,
    Sphere,
    Villain,
    Weight,
)
from cablefield.crossings import Crossing, Crossings
from cablefield.field import Field, Refinement
from cablefield.graph import Graph
from cablefield.kernels import (
    band_survival,
    circle_bridge,
    half_circle_survival,
    line_bridge,
    log_circle_kernel,
)
from cablefield.loading import load
from cablefield.models import Fields, Model
from cablefield.pictures import Picture
from cablefield.plotting import Layer
from cablefield.points import Ends, Point, Points, Values
from cablefield.results import Analogy, Estimate, Run, Scan
from cablefield.runs import analogy, report, scan
from cablefield.set_pictures import growth_picture, picture
from cablefield.sets import Clusters, ConditionalMean, Contour, Growth, Holes, Set
from cablefield.signatures import spell_out
from cablefield.walks import Walk, Walks

__version__: str = _core.VERSION
__all__ = [
    "GFF",
    "ON",
    "XY",
    "Analogy",
    "Chain",
    "Clusters",
    "ConditionalMean",
    "Contour",
    "Crossing",
    "Crossings",
    "DiluteIsing",
    "DilutePotts",
    "Ends",
    "Estimate",
    "Field",
    "Fields",
    "Graph",
    "Growth",
    "Holes",
    "IntegerGFF",
    "Layer",
    "LoopSoup",
    "Model",
    "Picture",
    "Point",
    "Points",
    "Refinement",
    "Run",
    "Scan",
    "Set",
    "Sphere",
    "Values",
    "Villain",
    "Walk",
    "Walks",
    "Weight",
    "analogy",
    "band_survival",
    "circle_bridge",
    "growth_picture",
    "half_circle_survival",
    "line_bridge",
    "load",
    "log_circle_kernel",
    "picture",
    "report",
    "scan",
]
spell_out(globals()[name] for name in __all__)
