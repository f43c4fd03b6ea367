"""Random fields on cable systems, with their local sets and clusters.

>>> import cablefield as cf
>>> field = cf.GFF(cf.Graph("box:33x33")).sample(seed=1)
>>> above = field.first_passage_set(-1.0)
>>> set(field.at(above.boundary).tolist())
{-1.0}
"""

from cablefield._core import VERSION as __version__
from cablefield.field import Field, Refinement
from cablefield.graph import Graph
from cablefield.kernels import (
    band_survival,
    circle_bridge,
    half_circle_survival,
    line_bridge,
    log_circle_kernel,
)
from cablefield.models import GFF, Fields, Model, Villain
from cablefield.points import Point, Points, Values
from cablefield.sets import Clusters, ConditionalMean, Growth, Set
