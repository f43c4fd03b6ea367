"""Arrays with an entry for each face of a graph."""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import NDArray

from cablefield import _core


def shaped_like_faces(faces: _core.Faces, values: NDArray[Any]) -> NDArray[Any]:
    """Values that are in the order of the faces, in the shape of those.

    The planes of a box in three or more dimensions differ in shape. They are then
    masked where a vertex is the least corner of no plaquette.
    """
    planes = faces.plane_shapes()
    if all(plane == planes[0] for plane in planes):
        return values.reshape(faces.shape())
    exists = np.zeros((len(planes), *np.max(planes, axis=0)), bool)
    for own, plane in zip(exists, planes, strict=True):
        own[tuple(map(slice, plane))] = True
    padded = np.zeros(exists.shape, values.dtype)
    padded[exists] = values
    padded.flags.writeable = False
    return np.ma.MaskedArray(padded, ~exists, fill_value=0)
