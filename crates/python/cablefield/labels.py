"""Users' labels for vertices, and the names that the compiled graph knows them by.

A subdivision or a complement keeps the names of its parent's vertices, so it shares
its parent's translation.
"""

from __future__ import annotations

import numbers
from collections.abc import Hashable, Sequence


def spell(label: object) -> str:
    """A label as the command would be given it: (3, 4) is 3,4."""
    return ",".join(map(spell, label)) if isinstance(label, tuple) else str(label)


class Text:
    """Labels that are their own names, as in a file. 7 also finds the vertex "7"."""

    def name(self, label: Hashable) -> str:
        """The name to look a label up by."""
        return spell(label)

    def label(self, name: str) -> Hashable:
        """The label of the vertex that has this name."""
        return name


class Coordinates(Text):
    """Labels that are whole numbers, or tuples of several."""

    def label(self, name: str) -> Hashable:
        try:
            return tuple(map(int, name.split(","))) if "," in name else int(name)
        except ValueError:
            return name


class Objects(Text):
    """Labels of any hashable type. Those that are spelt alike get different names."""

    def __init__(self, labels: Sequence[Hashable]) -> None:
        self.labels: dict[str, Hashable] = {}
        for index, label in enumerate(labels):
            name = spell(label)
            while name in self.labels:
                name += f"#{index}"
            self.labels[name] = label
        self.names = {label: name for name, label in self.labels.items()}

    def name(self, label: Hashable) -> str:
        if label in self.names:
            return self.names[label]
        if spell(label) in self.labels:
            alike = self.labels[spell(label)]
            raise KeyError(f"unknown vertex {label!r}: this graph has {alike!r}")
        return spell(label)

    def label(self, name: str) -> Hashable:
        return self.labels.get(name, name)


def are_whole(labels: Sequence[Hashable]) -> bool:
    """Whether all labels are plain whole numbers."""
    kinds = set(map(type, labels))
    return all(
        kind is int
        or (kind.__module__ == "numpy" and issubclass(kind, numbers.Integral))
        for kind in kinds
    )


def translation(labels: Sequence[Hashable]) -> tuple[Text, list[str]]:
    """The cheapest translation that gives these labels back, and their names."""
    if are_whole(labels):
        return Coordinates(), list(map(str, labels))
    objects = Objects(labels)
    return objects, list(objects.labels)
