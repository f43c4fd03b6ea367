"""The other things that can be done with a field, a file or a picture, through Python."""

import json
import pickle
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from harness import SCRATCH, Row, least_ns, package, planar_edges, write_edges
from scipy import io


def operations() -> Iterator[Row]:
    """Operations on a free field of 385² with a set, against drawing both: ns for a vertex."""
    cf = package()
    gff, size = cf.GFF("box:385x385"), 385**2
    rng = np.random.default_rng(0)
    points = gff.graph.point(rng.integers(size, size=size), rng.random(size))

    def explored() -> tuple[Any, Any]:
        field = gff.sample(1)
        return field, field.first_passage_set(-0.6)

    def peak(values: Any) -> tuple[int, int]:
        return divmod(int(np.argmax(values)), 385)

    def largest(field: Any) -> Any:
        return field.cluster(peak(field.vertex_values))

    jobs: dict[str, Callable[[Any, Any], object]] = {
        "a two-valued set": lambda field, _: field.two_valued_set(-1.2, 1.2),
        "the lengths of all clusters": lambda field, _: field.clusters().lengths,
        "a value for each vertex, inside edges": lambda field, _: field.at(points),
        "three points an edge": lambda field, _: field.refine(0.25),
        "growing the set step by step": lambda field, _: list(field.grow(level=-0.6)),
        "its intervals": lambda _, found: found.intervals,
        "its end points": lambda _, found: found.boundary,
        "its complement": lambda _, found: found.complement(),
        "a resistance to it": lambda field, found: found.resistance(
            peak(-field.vertex_values)
        ),
        "the conditional mean": lambda field, found: field.conditional_mean(found).at(),
        "resampling outside it": lambda field, found: field.resample_outside(found),
        "that, and a wider set": lambda field, found: field.resample_outside(
            found
        ).first_passage_set(-1),
        "reflecting a cluster": lambda field, _: field.reflect(largest(field)),
        "that, and all clusters": lambda field, _: field.reflect(
            largest(field)
        ).clusters(),
        "pickling and unpickling": lambda *both: pickle.loads(pickle.dumps(both)),
    }
    both = least_ns(explored, 5) / size
    for work, job in jobs.items():
        yield work, least_ns(job, 3, prepare=explored) / size, both


def formats() -> Iterator[Row]:
    """Reading and writing a planar network of 10⁵ vertices, against reading its CSV: ns for an edge."""
    cf = package()
    tails, heads, lengths = planar_edges(100_000)
    graph, folder = (
        cf.Graph(write_edges("roads", tails, heads, lengths)),
        Path(SCRATCH.name),
    )
    places = np.random.default_rng(0).random((len(lengths) + 1, 2)).round(7).tolist()
    lines = [
        {"type": "LineString", "coordinates": [places[tail], places[head]]}
        for tail, head in zip(tails, heads, strict=True)
    ]
    features = [
        {"type": "Feature", "properties": {}, "geometry": line} for line in lines
    ]
    (folder / "net.geojson").write_text(
        json.dumps({"type": "FeatureCollection", "features": features})
    )
    tree = (
        f"{k + 1} 3 {x} {y} 0 1 {(k + 1) // 2 or -1}\n"
        for k, (x, y) in enumerate(places)
    )
    (folder / "net.swc").write_text("".join(tree))
    io.mmwrite(folder / "net.mtx", graph.to_scipy(), symmetry="symmetric")

    def cost(work: Callable[[Path], object], extension: str) -> float:
        return least_ns(partial(work, folder / f"net.{extension}"), 3) / len(lengths)

    written = {own: cost(graph.save, own) for own in ("csv", "json", "graphml")}
    plain = cost(cf.Graph, "csv")
    for extension in ("json", "graphml", "geojson", "swc", "mtx"):
        yield f"reading .{extension}", cost(cf.Graph, extension), plain
    for extension, own in written.items():
        yield f"writing .{extension}", own, plain


def pictures() -> Iterator[Row]:
    """Making and saving a picture, against a second: ms."""
    cf = package()
    scan = cf.scan(cf.Villain, ["torus:4x4", "torus:8x8"], [0.6, 0.7, 0.8], sweeps=500)
    near, far, network = (
        cf.GFF(name) for name in ("box:65x65", "box:1000x1000", "triangular:300x300")
    )
    jobs: dict[str, Callable[[], Any]] = {
        "a field along the cables of 65²": lambda: near.sample(1).picture(),
        "its clusters": lambda: near.sample(1).clusters().picture(),
        "a growth on it": lambda: cf.growth_picture(near.sample(1).grow(level=-1)),
        "the clusters of 1000²": lambda: far.sample(1).clusters().picture(),
        "a slice of 97³": lambda: cf.GFF("box:97x97x97").sample(1).picture(),
        "a set on a network of 90,000": lambda: (
            network.sample(1).first_passage_set(-0.5).picture()
        ),
        "a plot of a scan": scan.picture,
    }
    for work, job in jobs.items():
        for extension in ("png", "svg"):
            path = f"{SCRATCH.name}/picture.{extension}"
            spent = least_ns(lambda job=job, path=path: job().save(path), 2)
            yield f"{work}, .{extension}", spent / 1e6, 1000
