"""A picture's layers, and handing them to matplotlib, which is imported on demand."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from cablefield.arguments import Reals

if TYPE_CHECKING:
    from matplotlib.axes import Axes

#: The side of a scene, in the points that its widths are given in.
_SIDE = 600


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


def axes_for(axes: Axes | Iterable[Axes] | None, count: int) -> list[Axes]:
    """The axes that were given, or those of a new figure."""
    if axes is None:
        import matplotlib.pyplot as plt

        size = (5.0 * count, 4.2)
        axes = plt.subplots(1, count, figsize=size, layout="constrained")[1]
    chosen: list[Any] = np.ravel(np.array(axes, object)).tolist()
    if len(chosen) < count:
        raise ValueError(f"the plot has {count} panels, and {len(chosen)} axes")
    return chosen


def draw_scene(
    axes: Axes,
    title: str,
    bounds: Sequence[Sequence[float]],
    aspect: float,
    layers: list[Layer],
) -> None:
    """Draws layers as images, line collections and dots."""
    from matplotlib.cm import ScalarMappable
    from matplotlib.collections import LineCollection
    from matplotlib.colors import ListedColormap, Normalize

    (left, bottom), (right, top) = bounds
    points = min(axes.get_window_extent().size) * 72 / axes.figure.dpi / _SIDE
    for order, layer in enumerate(layers):
        scale = ScalarMappable(
            Normalize(*layer.range), ListedColormap(layer.colours / 255)
        )
        look: dict[str, Any] = {"cmap": scale.cmap, "norm": scale.norm, "zorder": order}
        if layer.image is not None:
            extent = (left, right, bottom, top)
            axes.imshow(layer.image, origin="lower", extent=extent, **look)
        width, segments = points * layer.width, list(layer.segments)
        lines = LineCollection(segments, array=layer.values, linewidths=width, **look)
        axes.add_collection(lines)
        x, y = layer.points.T
        area = (points * layer.dot) ** 2
        axes.scatter(x, y, area, layer.point_values, linewidths=0, **look)
        if layer.name and layer.ticks:
            bar = axes.figure.colorbar(scale, ax=axes, label=_text(layer.name))
            places, labels = zip(*layer.ticks, strict=True)
            bar.set_ticks(places, labels=labels)
        elif layer.name:
            axes.plot([], [], color=layer.colours[0] / 255, label=_text(layer.name))
    axes.set(xlim=(left, right), ylim=(bottom, top), aspect=aspect, title=_text(title))
    _add_legend(axes)


def draw_panel(
    axes: Axes,
    x_name: str,
    y_name: str,
    categories: list[str],
    is_power_law: bool,
    curves: list[tuple[str, bytes, str, Reals]],
) -> None:
    """Draws curves, with error bars where they were measured."""
    for name, colour, style, points in curves:
        x, y, error = points.reshape(-1, 3).T
        look: dict[str, Any] = {"color": f"#{colour.hex()}", "label": _text(name)}
        if style == "Measured":
            axes.errorbar(x, y, error, marker="o", markersize=4, linewidth=1, **look)
        else:
            axes.plot(x, y, "-" if style == "Path" else "--", linewidth=1, **look)
    axes.set(xlabel=_text(x_name), ylabel=_text(y_name))
    if categories:
        axes.set_xticks(range(len(categories)), map(_text, categories))
    if is_power_law:
        axes.set(xscale="log", yscale="log")
    _add_legend(axes)


def _add_legend(axes: Axes) -> None:
    if axes.get_legend_handles_labels()[0]:
        axes.legend()


def _text(label: str) -> str:
    """A label that matplotlib will not read as a formula."""
    return label.replace("$", r"\$")
