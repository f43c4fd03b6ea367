"""The potential theory of a graph, at any of its points."""

from __future__ import annotations

from typing import Any

from cablefield.cable_system import CableSystem
from cablefield.points import Place, Places, Region, shaped


class Potential(CableSystem):
    """A cable system as an electrical network, whose resistances are its lengths."""

    def green(self, x: Place, y: Place | Places | None = None) -> Any:
        """G(x, y), the free field's covariance at β = 1. It is 0 on the boundary.

        Many y take one solve, and with no y it is given at every vertex.
        """
        located, shape = self._places.locate_or_all(y)
        return shaped(self._core.green(self._places.one(x), located), shape)

    def resistance(self, x: Place, y: Place | Places) -> Any:
        """The effective resistance between points. The boundary is not wired."""
        located, shape = self._places.locate(y)
        return shaped(self._core.resistance(self._places.one(x), located), shape)

    def distance(self, x: Place, y: Place | Places | None = None) -> Any:
        """The length of the shortest path; with no y, to every vertex."""
        located, shape = self._places.locate_or_all(y)
        return shaped(self._core.distance(self._places.one(x), located), shape)

    def harmonic(self, points: Place | Places | None = None) -> Any:
        """The harmonic extension of the boundary values; by default at every vertex."""
        located, shape = self._places.locate_or_all(points)
        return shaped(self._core.harmonic(located), shape)

    def capacity(self, points: Region) -> float:
        """The conductance between these points, wired together, and the boundary."""
        return self._core.capacity(self._places.region(points))
