"""Pictures of several sets at once."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING

from cablefield import _core
from cablefield.arguments import check_type
from cablefield.graph import Graph
from cablefield.pictures import Picture, View, choices
from cablefield.sets import Set

if TYPE_CHECKING:
    from typing_extensions import Unpack


def _graph_of(sets: Iterable[object]) -> Graph | None:
    """The graph of the first of these, which must all be sets."""
    graphs: list[Graph] = []
    for own in sets:
        if not isinstance(own, Set):
            raise TypeError(
                f"a picture is of sets, like field.cluster(x), not of {own!r}"
            )
        graphs.append(own.graph)
    return graphs[0] if graphs else None


def picture(sets: Mapping[str, Set], **view: Unpack[View]) -> Picture:
    """Several sets in one picture, by their names, the smaller over the larger."""
    check_type("the sets", sets, Mapping, "a dict of sets by name")
    graph = _graph_of(sets.values())
    cores = [own._core for own in sets.values()]
    chosen = choices(view, "", graph)
    return Picture(_core.Picture.of_sets(chosen, list(map(str, sets)), cores))


def growth_picture(
    stages: Iterable[Set] | Mapping[float, Set],
    name: str = "step",
    **view: Unpack[View],
) -> Picture:
    """Growing sets, coloured by when each part was reached: by step, or by their keys."""
    check_type("the stages", stages, Iterable, "a list of sets, or a dict of them")
    timed = dict(stages if isinstance(stages, Mapping) else enumerate(stages))
    graph = _graph_of(timed.values())
    cores = [own._core for own in timed.values()]
    chosen = choices(view, "", graph)
    return Picture(_core.Picture.of_growth(chosen, name, list(timed), cores))
