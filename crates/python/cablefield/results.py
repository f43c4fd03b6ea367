"""What runs find: estimates with errors, in tables, plots, pandas and pyerrors."""

import html
import json
import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeAlias, overload

import numpy as np

from cablefield import _core
from cablefield.arguments import FilePath, Reals
from cablefield.pictures import Picture, View, choices

if TYPE_CHECKING:
    import pandas as pd
    import pyerrors as pe
    from typing_extensions import Unpack

#: For each observable: the sweeps in a bin, and each chain's means over the bins.
Series: TypeAlias = dict[str, tuple[int, list[Reals]]]


@dataclass(frozen=True)
class Estimate:
    """A Monte Carlo mean, or an array of them.

    `error` is NaN where the run cannot support one, and its warnings say why. `tau` is
    the integrated autocorrelation time in sweeps, ½ for independent samples, and `rhat`
    compares the chains.
    """

    mean: Any
    error: Any
    tau: Any
    rhat: Any

    @staticmethod
    def _of(record: Mapping[str, Any]) -> "Estimate":
        parts = (record.get(name) for name in Estimate.__annotations__)
        return Estimate(*(math.nan if part is None else part for part in parts))

    def __float__(self) -> float:
        return float(self.mean)

    def __str__(self) -> str:
        if np.ndim(self.mean):
            return f"{self.mean} ± {self.error}"
        return _core.estimate_text(self.mean, self.error)


class Table:
    """Rows that print, show in a notebook, and go to pandas."""

    def rows(self) -> list[dict[str, Any]]:
        """A dict for each row."""
        raise NotImplementedError

    def _shown(self) -> tuple[list[dict[str, Any]], list[str]]:
        """The rows for people, and the warnings."""
        raise NotImplementedError

    def to_pandas(self) -> "pd.DataFrame":
        """The rows as a tidy data frame."""
        import pandas as pd

        return pd.DataFrame(self.rows())

    def _cells(self) -> list[list[str]]:
        rows = self._shown()[0]
        return [*map(list, rows[:1]), *([*map(str, row.values())] for row in rows)]

    def __repr__(self) -> str:
        cells = self._cells()
        widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
        lines = ["  ".join(map(str.ljust, row, widths)).rstrip() for row in cells]
        return "\n".join(lines + [f"warning: {own}" for own in self._shown()[1]])

    def _repr_html_(self) -> str:
        def marked(tag: str, texts: Iterable[str]) -> str:
            return "".join(f"<{tag}>{html.escape(text)}</{tag}>" for text in texts)

        tagged = enumerate(self._cells())
        rows = (f"<tr>{marked('td' if k else 'th', row)}</tr>" for k, row in tagged)
        warnings = marked("p", (f"warning: {own}" for own in self._shown()[1]))
        return f"<table>{''.join(rows)}</table>{warnings}"


class Run(Table, Mapping[str, Estimate]):
    """The result of a run: an `Estimate` for each observable, by its name.

    `run["one_arm"]` gathers `one_arm(2)`, `one_arm(4)` and so on into arrays, and
    likewise for the numbers of an observable that gives an array.
    """

    def __init__(self, outcome: str, series: Series) -> None:
        found = json.loads(outcome)
        self._record, self._series = found["run"], series
        self._shape: tuple[int, ...] = (-1,)
        self.graph: str = found["graph"]
        self.model: str = self._record["model"]
        self.weight: str = self._record["weight"]
        self.beta: float = self._record["beta"]
        self.seed: int = self._record["seed"]
        self.chains: int = self._record["chains"]
        self.sweeps: int = self._record["sweeps"]
        """The measured sweeps of each chain."""
        self.warmup: int = self._record["warmup"]
        self.warnings: list[str] = self._record["warnings"]
        """What must be known before using the numbers."""
        self.missing: str | None = found["missing"]
        """What it lacks, if it is unfinished."""

    def __getitem__(self, name: str) -> Estimate:
        records = self._record["observables"]
        if name in records:
            return Estimate._of(records[name])
        parts = [own for own in records if own.startswith((f"{name}(", f"{name}["))]
        if not parts:
            raise KeyError(f"{name!r} was not measured: choose from {', '.join(self)}")
        last = parts[-1][len(name) :]
        shape = [k + 1 for k in json.loads(last)] if last[0] == "[" else [-1]
        columns = zip(*(vars(self[part]).values() for part in parts), strict=True)
        return Estimate(*(np.reshape(column, shape) for column in columns))

    def __iter__(self) -> Iterator[str]:
        yield from self._record["observables"]

    def __len__(self) -> int:
        return len(self._record["observables"])

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Run) and self._record == other._record

    @property
    def maps(self) -> dict[str, Estimate]:
        """With map=True, each observable's mean and error at every vertex."""
        found = {}
        for name, record in self._record.get("maps", {}).items():
            mean = np.array(record["mean"], float).reshape(self._shape)
            error = np.array(record["error"] or [None] * mean.size, float)
            found[name] = Estimate(mean, error.reshape(mean.shape), math.nan, math.nan)
        return found

    def series(self, name: str) -> list[Reals]:
        """Each chain's measurements, in means over `bin_size` sweeps.

        A ratio or another derived quantity is linearised about its estimate.
        """
        return self._series[name][1]

    @property
    def bin_size(self) -> int:
        """The sweeps in a bin of a series: 1 up to 16,384 sweeps."""
        return max((own[0] for own in self._series.values()), default=1)

    def to_pyerrors(self) -> "dict[str, pe.Obs]":
        """Each observable as an `Obs`, with its chains as replicas."""
        import pyerrors as pe

        ensemble = f"{self.model} {self.graph} {self.beta} {self.seed}".replace("|", "")
        return {
            name: pe.Obs(chains, [f"{ensemble}|r{k}" for k in range(len(chains))])
            for name, (_, chains) in self._series.items()
        }

    def rows(self) -> list[dict[str, Any]]:
        """A dict for each observable."""
        first = {"model": self.model, "graph": self.graph, "beta": self.beta}
        last = {"sweeps": self.sweeps, "chains": self.chains, "seed": self.seed}
        return [first | {"observable": k} | vars(v) | last for k, v in self.items()]

    def _shown(self) -> tuple[list[dict[str, Any]], list[str]]:
        first = {"model": self.model, "graph": self.graph, "beta": self.beta}
        rows = [
            first
            | {"observable": name, "estimate": own}
            | {"tau": f"{own.tau:.2f}", "R-hat": f"{own.rhat:.3f}"}
            for name, own in self.items()
        ]
        return rows, self.warnings

    def picture(self, **view: "Unpack[View]") -> Picture:
        """A plot with error bars."""
        return Scan([self]).picture(**view)

    def save(self, path: FilePath) -> None:
        """Writes a table as .csv, .json or .npz, or a plot as .png or .svg."""
        Scan([self]).save(path)


class Scan(Table, Sequence[Run]):
    """The runs of a scan, graph by graph and β by β."""

    def __init__(self, runs: Iterable[Run]) -> None:
        self._runs = list(runs)

    @overload
    def __getitem__(self, index: int) -> Run: ...
    @overload
    def __getitem__(self, index: slice) -> "Scan": ...
    def __getitem__(self, index: int | slice) -> "Run | Scan":
        return (
            Scan(self._runs[index]) if isinstance(index, slice) else self._runs[index]
        )

    def __len__(self) -> int:
        return len(self._runs)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Scan) and self._runs == other._runs

    @property
    def finished(self) -> bool:
        """Whether every run has done what was asked."""
        return all(run.missing is None for run in self)

    def rows(self) -> list[dict[str, Any]]:
        """A dict for each observable of each run."""
        return [row for run in self for row in run.rows()]

    def _shown(self) -> tuple[list[dict[str, Any]], list[str]]:
        warnings = [f"{r.graph}, β = {r.beta}: {w}" for r in self for w in r.warnings]
        return [row for run in self for row in run._shown()[0]], warnings

    def _json(self) -> str:
        return json.dumps([(run.graph, run._record | {"maps": {}}) for run in self])

    def picture(self, **view: "Unpack[View]") -> Picture:
        """A panel for each observable, with error bars: against β, or its radius."""
        return Picture(_core.Picture.of_runs(choices(view, ""), self._json()))

    def save(self, path: FilePath) -> None:
        """Writes a table as .csv, .json or .npz, or a plot as .png or .svg."""
        if Path(path).suffix.lower() in (".png", ".svg"):
            self.picture().save(path)
        else:
            _core.save_runs(self._json(), path)


class Analogy(Table):
    """The Villain model beside the free field, with a row for each β."""

    def __init__(self, records: Iterable[str]) -> None:
        self._records = list(map(json.loads, records))

    def _shown(self) -> tuple[list[dict[str, Any]], list[str]]:
        rows = [
            {
                name: Estimate._of(value) if isinstance(value, dict) else value
                for name, value in record.items()
                if name not in ("seed", "at", "green", "warnings") and value is not None
            }
            for record in self._records
        ]
        return rows, [
            f"β = {r['beta']}: {w}" for r in self._records for w in r["warnings"]
        ]

    def rows(self) -> list[dict[str, Any]]:
        """A dict for each β. An estimate's error is beside it, as in `cos_error`."""
        rows = self._shown()[0]
        for row in rows:
            for name, value in list(row.items()):
                if isinstance(value, Estimate):
                    row |= {name: value.mean, f"{name}_error": value.error}
        return rows

    def picture(self, **view: "Unpack[View]") -> Picture:
        """Both models against β, with error bars."""
        rows = json.dumps(self._records)
        return Picture(_core.Picture.of_analogy(choices(view, ""), rows))
