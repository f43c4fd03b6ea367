"""What a model is, apart from what can be done with it: all that its fields and runs need.

`models.py` adds the methods that make fields and runs, and so stands above those.
"""

from __future__ import annotations

import json
import warnings
from collections.abc import Mapping
from typing import Any, ClassVar

import numpy as np

from cablefield import _core
from cablefield.arguments import FilePath, Level
from cablefield.graph import Graph


class Law:
    """A kind of model, with its graph and its parameters."""

    #: Its name on the command line.
    name: ClassVar[str]

    def __init__(self, graph: Graph | FilePath, beta: float, **parameters: Any) -> None:
        given = graph if isinstance(graph, Graph) else Graph(graph)
        self._start(given, float(beta), parameters)
        for remark in self.notes:
            warnings.warn(remark, stacklevel=3)

    def _start(self, given: Graph, beta: float, parameters: dict[str, Any]) -> None:
        self._given, self._beta, self._parameters = given, beta, parameters
        self._core = _core.Model(given._core, description(self.name, parameters), beta)
        self._graph = given._with(self._core.graph())
        self._kind, width = self._core.kind()
        #: The shape of one spin.
        self._spin = (width,) if self._kind == "vectors" else ()

    @property
    def graph(self) -> Graph:
        """Its graph, with any vertices that it had to pin on the boundary."""
        return self._graph

    @property
    def beta(self) -> float:
        """The inverse temperature."""
        return self._beta

    @property
    def weight(self) -> str:
        """The weight of an edge as a formula, since conventions for β differ."""
        return self._core.weight()

    def level(self, level: Level) -> float:
        """The number that a level is. On the square lattice, "lambda" is √(π/8β).

        >>> from cablefield import GFF
        >>> round(GFF("disc:8").level("-2lambda"), 6)
        -1.253314
        """
        return self._core.level(level) if isinstance(level, str) else float(level)

    @property
    def notes(self) -> list[str]:
        """What it warned of: pinned vertices, or a β that drowns all order."""
        return self._core.remarks()

    @property
    def _free_field(self) -> Law:
        """The model of the free fields that its fields give."""
        raise NotImplementedError

    def __getstate__(self) -> tuple[Graph, float, dict[str, Any]]:
        return self._given, self._beta, self._parameters

    def __setstate__(self, state: tuple[Graph, float, dict[str, Any]]) -> None:
        self._start(*state)

    def __eq__(self, other: object) -> bool:
        return type(other) is type(self) and self._law() == other._law()

    def __hash__(self) -> int:
        return hash((self.name, self._graph, self._beta))

    def _law(self) -> tuple[Graph, float, dict[str, Any]]:
        return self._graph, self._beta, self._parameters

    def __repr__(self) -> str:
        shown = {"beta": self.beta, **self._parameters}
        numbers = "".join(
            f", {name}={'...' if isinstance(value, list) else value}"
            for name, value in shown.items()
        )
        return f"{type(self).__name__}({self.graph.name!r}{numbers})"


def description(name: str, parameters: Mapping[str, Any]) -> str:
    """A model and its parameters other than β, as the compiled module reads them."""
    for key, value in parameters.items():
        if not np.isfinite(value).all():
            raise ValueError(f"{key} must be finite")
    return json.dumps({"model": name, "beta": 1.0, **parameters})
