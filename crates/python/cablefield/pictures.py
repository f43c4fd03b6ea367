"""Pictures: PNG and SVG files, notebook cells, and the same layers in matplotlib."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, TypedDict

import numpy as np
from numpy.typing import ArrayLike, NDArray

from cablefield import _core, plotting
from cablefield.arguments import FilePath, Reals, check_type, reals, whole

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from typing_extensions import Unpack

    from cablefield.graph import Graph
    from cablefield.sets import Set


class View(TypedDict, total=False):
    """The choices of a picture.

    `size` is in pixels along the longer side; with 12 to an edge, a lattice shows its
    cables. `slice` is a plane of a lattice, like ":,:,32". `positions` has an x and a
    y for each vertex, in order or by label.
    """

    title: str
    size: int | None
    slice: str | None
    positions: ArrayLike | Mapping[Any, ArrayLike] | None
    vortices: bool


def choices(view: View, title: str, graph: "Graph | None" = None) -> dict[str, Any]:
    """A view as `picture.rs` reads it."""
    for name in view.keys() - View.__annotations__.keys():
        known = ", ".join(View.__annotations__)
        raise TypeError(f"a picture has no option {name!r}: choose from {known}")
    size, positions = view.get("size"), view.get("positions")
    if isinstance(positions, Mapping):
        positions = np.array([positions[v] for v in graph.vertices] if graph else [])
    return {
        "title": view.get("title", title),
        "size": None if size is None else whole("the size", size),
        "slice": view.get("slice"),
        "positions": None
        if positions is None
        else np.array(reals("positions", positions)).reshape(-1, 2),
        "vortices": bool(view.get("vortices")),
    }


@dataclass(frozen=True)
class Layer:
    """One thing in a picture of a graph, in the graph's own coordinates.

    Close up it has `segments` and `points`, each with values; far out, an `image`
    with rows from the bottom. `colours` span `range` evenly.
    """

    name: str
    colours: NDArray[np.uint8]
    range: tuple[float, float]
    ticks: list[tuple[float, str]]
    width: float
    dot: float
    segments: Reals
    values: Reals
    points: Reals
    point_values: Reals
    image: NDArray[np.float32] | None


class Picture:
    """A picture or a plot. A notebook shows it."""

    def __init__(self, core: _core.Picture) -> None:
        self._core = core

    def save(self, path: FilePath) -> None:
        """Writes it as .png or .svg."""
        self._core.save(path)

    def png(self) -> bytes:
        """The bytes of a PNG file."""
        return self._core.png()[0]

    def svg(self) -> str:
        """The text of an SVG file."""
        return self._core.svg()

    @property
    def layers(self) -> list[Layer]:
        """Its arrays and line segments, from the lowest. A plot has none."""
        scene = self._core.scene()
        if scene is None:
            return []
        *_, grid, unit, layers = scene
        return [
            Layer(
                name,
                np.frombuffer(b"".join(colours), np.uint8).reshape(-1, 3),
                (low, high),
                ticks,
                unit * weight,
                unit * weight * dot,
                arrays[0].reshape(-1, 2, 2),
                arrays[1],
                arrays[2].reshape(-1, 2),
                arrays[3],
                image.reshape(grid[::-1]) if grid and image.size else None,
            )
            for name, colours, (low, high), ticks, weight, dot, arrays, image in layers
        ]

    def draw(self, axes: "Axes | Iterable[Axes] | None" = None) -> "list[Axes]":
        """Draws it with matplotlib, on new axes or on one for each of its panels."""
        scene, panels = self._core.scene(), self._core.panels()
        chosen = plotting.axes_for(axes, len(panels) or 1)
        if scene is not None:
            plotting.draw_scene(chosen[0], *scene[:3], self.layers)
        for own, panel in zip(chosen, panels, strict=False):
            plotting.draw_panel(own, *panel)
        return chosen

    def _repr_png_(self) -> tuple[bytes, dict[str, int]]:
        png, (width, height) = self._core.png()
        return png, {"width": width, "height": height}


class Drawable:
    """Something that a notebook shows as its picture, where it has one."""

    def picture(self) -> Picture:
        """Its picture."""
        raise NotImplementedError

    def _repr_png_(self) -> tuple[bytes, dict[str, int]] | None:
        try:
            return self.picture()._repr_png_()
        except ValueError:
            # A large network with no positions has none, and is shown as text.
            return None


def _graph_of(sets: Iterable[Any]) -> "Graph | None":
    """The graph of the first of these, which must all be sets."""
    graphs: list[Graph] = []
    for own in sets:
        if not isinstance(getattr(own, "_core", None), _core.Set):
            raise TypeError(
                f"a picture is of sets, like field.cluster(x), not of {own!r}"
            )
        graphs.append(own.graph)
    return graphs[0] if graphs else None


def picture(sets: "Mapping[str, Set]", **view: "Unpack[View]") -> Picture:
    """Several sets in one picture, by their names, the smaller over the larger."""
    check_type("the sets", sets, Mapping, "a dict of sets by name")
    graph = _graph_of(sets.values())
    cores = [own._core for own in sets.values()]
    chosen = choices(view, "", graph)
    return Picture(_core.Picture.of_sets(chosen, list(map(str, sets)), cores))


def growth_picture(
    stages: "Iterable[Set] | Mapping[float, Set]",
    name: str = "step",
    **view: "Unpack[View]",
) -> Picture:
    """Growing sets, coloured by when each part was reached: by step, or by their keys."""
    check_type("the stages", stages, Iterable, "a list of sets, or a dict of them")
    timed = dict(stages if isinstance(stages, Mapping) else enumerate(stages))
    graph = _graph_of(timed.values())
    cores = [own._core for own in timed.values()]
    chosen = choices(view, "", graph)
    return Picture(_core.Picture.of_growth(chosen, name, list(timed), cores))
