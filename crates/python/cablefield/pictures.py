"""Pictures: PNG and SVG files, notebook cells, and the same layers in matplotlib."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any, Protocol, TypedDict

import numpy as np
from numpy.typing import ArrayLike

from cablefield import _core, plotting
from cablefield.arguments import FilePath, check_options, reals, whole
from cablefield.plotting import Layer

if TYPE_CHECKING:
    from matplotlib.axes import Axes


class View(TypedDict, total=False):
    """The choices of a picture.

    `size` is in pixels along the longer side; with 12 to an edge, a lattice shows its
    cables. `slice` is a plane of a lattice, like ":,:,32". `positions` has an x and a
    y for each vertex, in order or by label. `colour_map` is a name of matplotlib's,
    like "magma" or "RdBu_r".
    """

    title: str
    size: int | None
    slice: str | None
    positions: ArrayLike | Mapping[Any, ArrayLike] | None
    vortices: bool
    colour_map: str | None


class _Labelled(Protocol):
    """A graph, as far as positions by label need one."""

    @property
    def vertices(self) -> list[Any]: ...


def choices(view: View, title: str, graph: _Labelled | None = None) -> dict[str, Any]:
    """A view as `picture.rs` reads it."""
    check_options("a picture", view, View.__annotations__)
    size, positions = view.get("size"), view.get("positions")
    if isinstance(positions, Mapping):
        positions = np.array([positions[v] for v in graph.vertices] if graph else [])
    if positions is not None:
        positions = np.array(reals("positions", positions)).reshape(-1, 2)
    return {
        "title": view.get("title", title),
        "size": None if size is None else whole("the size", size),
        "slice": view.get("slice"),
        "positions": positions,
        "vortices": bool(view.get("vortices")),
        "colour_map": view.get("colour_map"),
    }


def is_picture(path: FilePath) -> bool:
    """Whether a file's name asks for a picture, and not for a table."""
    return Path(path).suffix.lower() in (".png", ".svg")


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
        return [layer for scene in self._core.scenes() for layer in _layers(scene)]

    def draw(self, axes: Axes | Iterable[Axes] | None = None) -> list[Axes]:
        """Draws it with matplotlib, on new axes or on one for each of its panels."""
        panels = self._core.panels()
        scenes = self._core.scenes()
        chosen = plotting.axes_for(axes, len(panels) + len(scenes))
        for own, panel in zip(chosen, panels, strict=False):
            plotting.draw_panel(own, *panel)
        for own, scene in zip(chosen[len(panels) :], scenes, strict=False):
            plotting.draw_scene(own, *scene[:3], _layers(scene))
        return chosen

    def _repr_png_(self) -> tuple[bytes, dict[str, int]]:
        png, (width, height) = self._core.png()
        return png, {"width": width, "height": height}


def _layers(scene: _core._Scene) -> list[Layer]:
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
