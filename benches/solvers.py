"""The Laplacian's solvers away from the plain box."""

import itertools
import time
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import numpy as np
from harness import Row, least_ns, package

CUBE = "box:65x65x65"


def cpu_ms(work: Callable[[], object], repeats: int = 1) -> float:
    return least_ns(work, repeats, clock=time.process_time) / 1e6


def box_ms(name: str) -> float:
    return cpu_ms(partial(package().GFF(name).sample, 1), 9)


def row(work: str, own: float, unit: float) -> Row:
    return f"{work}: {own / unit:.3g} fields of a box", own, unit


def solid_network(side: int) -> Any:
    """A cubic grid as a list of edges, with lengths from 0.5 to 1.5."""
    index = np.arange(side**3).reshape(side, side, side)
    layers = [np.moveaxis(index, axis, 0) for axis in range(3)]
    ends = np.concatenate([np.c_[own[:-1].ravel(), own[1:].ravel()] for own in layers])
    lengths = np.random.default_rng(0).uniform(0.5, 1.5, len(ends))
    return package().Graph.from_edges(ends, [0], lengths=lengths)


def first_and_further(work: str, make: Callable[[], Any], unit: float) -> Iterator[Row]:
    def first_field(graph: Any) -> object:
        return package().GFF(graph).sample(1)

    first = least_ns(first_field, 3, lambda: (make(),), time.process_time) / 1e6
    yield row(f"the first field on {work}", first, unit)
    fields = package().GFF(make()).fields(1)
    list(itertools.islice(fields, 2))
    yield row("further `fields` there", cpu_ms(partial(next, fields), 5), unit)


def solvers() -> Iterator[Row]:
    """Fields and capacities from Python, against a field on a box of as many vertices: CPU milliseconds."""
    cf = package()
    model, cube = cf.GFF(CUBE), box_ms(CUBE)

    def capacity(seed: int) -> object:
        return model.sample(seed).cluster("center").capacity

    times = [cpu_ms(partial(capacity, seed)) for seed in range(300)]
    work = "a field on 65³, its cluster and the capacity"
    yield row(f"{work}, the median", float(np.median(times)), cube)
    yield row(f"{work}, the mean", float(np.mean(times)), cube)

    field = next(
        own for own in model.fields(1) if own.cluster("center").vertex_count > 500
    )
    found = field.cluster("center")
    work = f"outside a cluster of {found.vertex_count} vertices there"
    resampling = cpu_ms(lambda: field.resample_outside(found, 1), 3)
    yield row(f"resampling {work}", resampling, cube)

    for work, name, held in (
        ("65³ with one more vertex held", CUBE, (20, 31, 40)),
        ("65³ with one face held", "grid:65x65x65", "left"),
    ):
        yield from first_and_further(
            work, partial(cf.Graph, name, boundary=[held]), cube
        )

    square = box_ms("box:1793x1793")
    built = cpu_ms(lambda: cf.GFF("disc:1000").sample(1), 3)
    yield row("the first field on `disc:1000`, with building it", built, square)
    yield from first_and_further("`disc:1000`", partial(cf.Graph, "disc:1000"), square)
    square = box_ms("box:1025x1025")
    for name in ("annulus:200x612", "triangular:1025x1025", "honeycomb:1025x1025"):
        yield from first_and_further(f"`{name}`", partial(cf.Graph, name), square)

    work = "a 3D network of 47³, with unequal lengths"
    yield from first_and_further(
        work, partial(solid_network, 47), box_ms("box:47x47x47")
    )
