"""What the notes of a saved field say of its graph: its name, and its labels' types."""

from __future__ import annotations

import math
from collections.abc import Hashable
from typing import Any

import numpy as np

from cablefield import _core
from cablefield.graph import Graph, Recipe, _with_lengths
from cablefield.labels import Coordinates, Objects, Text


def notes_on(graph: Graph) -> dict[str, Any]:
    """What the compiled graph does not know, in a form that JSON can hold."""
    notes: dict[str, Any] = {
        "graph": graph.name,
        "generated": graph._recipe == (Graph, (graph.name,)),
    }
    if isinstance(graph._labels, Objects):
        labels = graph._labels.labels.items()
        notes["labels"] = [own if _is_plain(own) else name for name, own in labels]
    elif isinstance(graph._labels, Coordinates):
        notes["labels"] = "numbers"
    return notes


def noted_graph(core: _core.Graph, notes: dict[str, Any]) -> Graph:
    """The graph that `notes_on` or the command described. There may be no notes."""
    name, sides = notes.get("graph", "a saved graph"), core.sides()
    recipe: Recipe | None = None
    if sides is not None:
        grid = f"grid:{'x'.join(map(str, sides))}"
        recipe = (Graph, (_core.Graph.periodic_name(grid, core.periodic()),))
        if not core.has_unit_lattice():
            recipe = (_with_lengths, (recipe, core.lengths()))
    if notes.get("generated"):
        recipe = (Graph, (name,))
    labels = Text()
    if isinstance(notes.get("labels"), list):
        labels = Objects(list(map(_hashable, notes["labels"])))
    elif recipe is not None or notes.get("labels") == "numbers":
        labels = Coordinates()
    return Graph._of(core, labels, name, recipe)


def plain_number(value: np.generic) -> Any:
    """One of NumPy's numbers as JSON can write it."""
    return value.item()


def _is_plain(label: Hashable) -> bool:
    """Whether a label comes back from JSON as an equal one that is spelt the same."""
    if type(label) is tuple:
        return all(map(_is_plain, label))
    if type(label) is int or isinstance(label, np.integer):
        return abs(int(label)) < 2**63
    if isinstance(label, float):
        return math.isfinite(label)
    return type(label) in (str, np.str_, bool)


def _hashable(label: Any) -> Any:
    return tuple(map(_hashable, label)) if isinstance(label, list) else label
