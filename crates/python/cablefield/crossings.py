"""Where the curves of a scan cross: a critical point with its error."""

from __future__ import annotations

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from math import nan
from typing import TYPE_CHECKING, Any, overload

from cablefield import _core
from cablefield.arguments import FilePath
from cablefield.pictures import Picture, View, choices, is_picture
from cablefield.tables import Table, rows_of

if TYPE_CHECKING:
    from typing_extensions import Unpack


@dataclass(frozen=True)
class Crossing:
    """Where the curves of two `graphs` cross, with no correction for finite size.

    `crossing` is the β or other number, and `value` the scaled observable there. An
    error is NaN where the scan cannot support one, and `warnings` says why. `chi2` and
    `dof` are of both fits together, and `fixed` has the model's other numbers.
    """

    graphs: list[str]
    sides: list[int | None]
    fixed: dict[str, float]
    crossing: float
    error: float
    value: float
    value_error: float
    chi2: float
    dof: int
    warnings: list[str]

    @staticmethod
    def _of(record: Mapping[str, Any]) -> Crossing:
        parts: list[Any] = [record[name] for name in Crossing.__annotations__]
        known: list[Any] = [nan if part is None else part for part in parts]
        return Crossing(*known)


class Crossings(Table, Sequence[Crossing]):
    """A `Crossing` for each two successive sizes of a scan that cross."""

    def __init__(self, text: str) -> None:
        self._text = text
        record = json.loads(text)
        self._pairs = [Crossing._of(pair) for pair in record["pairs"]]
        self.observable: str = record["observable"]
        """The observable as it was scaled, like "correlation_length/L"."""
        self.along: str = record["along"]
        """The number that the curves run along."""
        self.warnings: list[str] = record["warnings"]
        """The means that were left out, and the sizes that have no crossing."""

    @overload
    def __getitem__(self, index: int) -> Crossing: ...
    @overload
    def __getitem__(self, index: slice) -> list[Crossing]: ...
    def __getitem__(self, index: int | slice) -> Crossing | list[Crossing]:
        return self._pairs[index]

    def __len__(self) -> int:
        return len(self._pairs)

    def rows(self) -> list[dict[str, Any]]:
        """A dict for each crossing."""
        return rows_of(_core.crossing_columns(self._text))

    def _shown(self) -> tuple[list[dict[str, Any]], list[str]]:
        (header, *cells), remarks = _core.crossing_cells(self._text)
        return [dict(zip(header, row, strict=True)) for row in cells], remarks

    def picture(self, **view: Unpack[View]) -> Picture:
        """All the curves, and a close-up of each crossing with its fits."""
        return Picture(_core.Picture.of_crossings(choices(view, ""), self._text))

    def save(self, path: FilePath) -> None:
        """Writes a table as .csv, .json or .npz, or a plot as .png or .svg."""
        if is_picture(path):
            self.picture().save(path)
        else:
            _core.save_crossings(self._text, path)
