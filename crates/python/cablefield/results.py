"""What runs find: estimates with errors, in tables, plots, pandas and pyerrors."""

from __future__ import annotations

import json
import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, TypeAlias, overload

import numpy as np

from cablefield import _core
from cablefield.arguments import FilePath, Reals
from cablefield.crossings import Crossings
from cablefield.graph import Graph
from cablefield.pictures import Picture, View, choices, is_picture
from cablefield.tables import Table, rows_of

if TYPE_CHECKING:
    import pyerrors as pe
    from typing_extensions import Unpack

#: For each estimate: its key, the sweeps in a bin, each chain's means over the bins,
#: and the part of its error that those do not show.
Series: TypeAlias = list[tuple[str, int, list[Reals], float]]


@dataclass(frozen=True)
class Estimate:
    """A Monte Carlo mean, or an array of them.

    `error` is NaN where the run cannot support one, and its warnings say why. `tau` is
    the integrated autocorrelation time in sweeps, ½ for independent samples, and `rhat`
    compares the chains. `variance` is that of one sweep's measurement, however long
    the run; for a ratio or another derived quantity, to first order.
    """

    mean: Any
    error: Any
    tau: Any
    rhat: Any
    variance: Any = math.nan

    @staticmethod
    def _of(record: Mapping[str, Any]) -> Estimate:
        parts = (record.get(name) for name in Estimate.__annotations__)
        return Estimate(*(math.nan if part is None else part for part in parts))

    def __float__(self) -> float:
        return float(self.mean)

    def __str__(self) -> str:
        if np.ndim(self.mean):
            return f"{self.mean} ± {self.error}"
        return _core.estimate_text(self.mean, self.error)


class Run(Table, Mapping[str, Estimate]):
    """The result of a run: an `Estimate` for each observable, by its name.

    `run["one_arm"]` gathers `one_arm(2)`, `one_arm(4)` and so on into arrays, and
    likewise for the numbers of an observable that gives an array.
    `run.coordinates("one_arm")` has the radii.
    """

    def __init__(self, outcome: str, series: Series) -> None:
        found = json.loads(outcome)
        self._record = found["run"]
        self._series = {key: (size, chains) for key, size, chains, _ in series}
        self._allowances = {key: allowance for key, _, _, allowance in series}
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

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        if "_allowances" not in state:  # It was pickled by 0.1.
            self._allowances = dict.fromkeys(self._series, 0.0)
            self._record["arrays"] = json.loads(_core.arrays_of_format_1(list(self)))

    @property
    def parameters(self) -> dict[str, float]:
        """The model's numbers beside β, like its mass."""
        return dict(self._record.get("parameters", {}))

    @property
    def side(self) -> int | None:
        """The vertices along the first axis of a box, a grid or a torus."""
        side: int | None = self._record.get("side")
        return side

    @property
    def vertices(self) -> int | None:
        """The number of vertices. Only a run that was pickled by 0.1 lacks it."""
        vertices: int | None = self._record.get("vertices")
        return vertices

    @property
    def route(self) -> str:
        """How its clusters were drawn: "lazy", one at a time, or in "whole" fields."""
        return str(self._record.get("route", "whole"))

    @property
    def conventions(self) -> list[str]:
        """What the numbers mean here, like the angle that others are measured from."""
        return list(self._record.get("conventions", []))

    def __getitem__(self, name: str) -> Estimate:
        records = self._record["observables"]
        return Estimate._of(records[name]) if name in records else self.array(name)

    def _array_record(self, name: str) -> Any:
        if name in self._record.get("arrays", {}):
            return self._record["arrays"][name]
        if name in self._record["observables"]:
            raise KeyError(f"{name!r} is one number, and not an array")
        raise KeyError(f"{name!r} was not measured: choose from {', '.join(self)}")

    def array(self, name: str) -> Estimate:
        """The numbers of an observable that has several, as arrays.

        It is `run[name]`, but for `helicity_modulus`, where that is the mean of these.
        """
        array = self._array_record(name)
        columns = zip(*(vars(self[key]).values() for key in array["keys"]), strict=True)
        return Estimate(*(np.reshape(column, array["shape"]) for column in columns))

    def coordinates(self, name: str) -> Reals:
        """The radius, distance, level, state or axis of each number of `array(name)`."""
        array = self._array_record(name)
        return np.array(array["coordinates"], float).reshape(array["shape"])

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
            # Points that are held inside edges follow the vertices.
            count = None if self._shape == (-1,) else math.prod(self._shape)
            mean = np.array(record["mean"][:count], float).reshape(self._shape)
            error = np.array((record["error"] or [None] * mean.size)[:count], float)
            found[name] = Estimate(mean, error.reshape(mean.shape), math.nan, math.nan)
        return found

    def series(self, name: str) -> list[Reals]:
        """Each chain's measurements, in means over `bin_size` sweeps.

        A ratio or another derived quantity is linearised about its estimate. Means
        vary less than single sweeps do: for their variance, use `run[name].variance`.
        """
        return self._series[name][1]

    @property
    def bin_size(self) -> int:
        """The sweeps in a bin of a series: 1 up to 16,384 sweeps."""
        return max((own[0] for own in self._series.values()), default=1)

    def to_pyerrors(self) -> dict[str, pe.Obs]:
        """Each estimate that has an error as an `Obs`, with its chains as replicas.

        Those whose error was withheld are left out. What an error allows for beyond
        its series, like an unseen winding, is a further source of error of the `Obs`.
        """
        import pyerrors as pe

        point = [self.model, self.graph, *self.parameters.values(), self.beta]
        ensemble = " ".join(map(str, [*point, self.seed])).replace("|", "")
        found = {}
        for key, estimate in self.items():
            if math.isnan(estimate.error):
                continue
            chains = self.series(key)
            replicas = [f"{ensemble}|r{k}" for k in range(len(chains))]
            found[key] = pe.Obs(chains, replicas)
            if allowance := self._allowances[key]:
                source = f"{ensemble} unseen {key}".replace("|", "")
                found[key] += pe.cov_Obs(0.0, allowance**2, source)
        return found

    def rows(self) -> list[dict[str, Any]]:
        """A dict for each observable."""
        return Scan([self]).rows()

    def _place(self) -> str:
        numbers = (f"{name} = {value:.12g}" for name, value in self.parameters.items())
        return ", ".join([self.graph, *numbers, f"β = {self.beta}"])

    def _remarks(self, place: str) -> list[str]:
        notes = [f"note: {place}{text}" for text in self.conventions]
        return notes + [f"warning: {place}{text}" for text in self.warnings]

    def _shown(self) -> tuple[list[dict[str, Any]], list[str]]:
        numbers = {name: f"{value:.12g}" for name, value in self.parameters.items()}
        first = {"model": self.model, "graph": self.graph, **numbers, "beta": self.beta}
        rows = [
            first
            | {"observable": name, "estimate": own}
            | {"tau": f"{own.tau:.2f}", "R-hat": f"{own.rhat:.3f}"}
            for name, own in self.items()
        ]
        return rows, self._remarks("")

    def picture(self, **view: Unpack[View]) -> Picture:
        """A plot with error bars."""
        return Scan([self]).picture(**view)

    def save(self, path: FilePath) -> None:
        """Writes a table as .csv, .json or .npz, or a plot as .png or .svg."""
        Scan([self]).save(path)


class Scan(Table, Sequence[Run]):
    """The runs of a scan, graph by graph and point by point."""

    def __init__(self, runs: Iterable[Run]) -> None:
        self._runs = list(runs)

    @overload
    def __getitem__(self, index: int) -> Run: ...
    @overload
    def __getitem__(self, index: slice) -> Scan: ...
    def __getitem__(self, index: int | slice) -> Run | Scan:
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
        """A dict for each estimate, sorted by size, the model's numbers and β."""
        columns = _core.run_columns(self._json())
        # A file has the seed as text, which a spreadsheet cannot round.
        columns["seed"] = [int(seed) for seed in columns["seed"]]
        return rows_of(columns)

    def _shown(self) -> tuple[list[dict[str, Any]], list[str]]:
        rows = [row for run in self for row in run._shown()[0]]
        remarks = (run._remarks(f"{run._place()}: ") for run in self)
        return rows, [line for lines in remarks for line in lines]

    def _json(self) -> str:
        return json.dumps([(run.graph, run._record | {"maps": {}}) for run in self])

    def crossing(
        self, observable: str, *, along: str | None = None, power: float | None = None
    ) -> Crossings:
        """Where an observable's curves cross, for each two successive sizes.

        They run `along` "beta" or another number of the model: that with the most
        values, unless given. The observable is multiplied by the side to the `power`.
        Unless given, that is −1 for `correlation_length`, d − 2 for `helicity_modulus`,
        and else 0. If no two sizes cross, `ValueError` says why.
        """
        return Crossings(_core.crossings(self._json(), observable, along, power))

    def picture(self, **view: Unpack[View]) -> Picture:
        """A panel for each observable, against its radius or what was scanned."""
        return Picture(_core.Picture.of_runs(choices(view, ""), self._json()))

    def save(self, path: FilePath) -> None:
        """Writes a table as .csv, .json or .npz, or a plot as .png or .svg."""
        if is_picture(path):
            self.picture().save(path)
        else:
            _core.save_runs(self._json(), path)


class Analogy(Table):
    """The Villain model beside the free field, with a row for each β."""

    #: The graph, and the update and the warm-up of the chains. Old pickles lack them.
    _source: tuple[Graph, str, int | None] | None = None

    def __init__(
        self, records: str, source: tuple[Graph, str, int | None] | None = None
    ) -> None:
        self._records: list[dict[str, Any]] = json.loads(records)
        self._source = source

    def _shown(self) -> tuple[list[dict[str, Any]], list[str]]:
        rows = [
            {
                name: Estimate._of(value) if isinstance(value, dict) else value
                for name, value in record.items()
                if name not in ("seed", "at", "dual_at", "green", "warnings")
                and value is not None
            }
            for record in self._records
        ]
        return rows, [
            f"warning: β = {record['beta']}: {text}"
            for record in self._records
            for text in record["warnings"]
        ]

    def rows(self) -> list[dict[str, Any]]:
        """A dict for each β. An estimate's error is beside it, as in `cos_error`."""
        return rows_of(_core.analogy_columns(json.dumps(self._records)))

    def picture(self, **view: Unpack[View]) -> Picture:
        """The models against β, with error bars, above the sets of one field."""
        rows = json.dumps(self._records)
        source = None
        if self._source is not None:
            graph, update, warmup = self._source
            source = (graph._core, update, warmup)
        return Picture(_core.Picture.of_analogy(choices(view, ""), rows, source))
