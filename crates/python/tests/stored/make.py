"""Writes what users might store, and its answers, to the folder of the running version.

Every later version must open these, so a folder is never made again. The tests import
this file, to put the same questions to what they open.
"""

import json
import pickle
import warnings
from functools import partial
from pathlib import Path

import numpy as np

import cablefield as cf

MODELS = {
    "gff": cf.GFF,
    "massive": partial(cf.GFF, mass=0.5),
    "villain": partial(cf.Villain, beta=0.4),
    "sphere": partial(cf.Sphere, beta=2.0),
    "dilute-ising": cf.DiluteIsing,
    "dilute-potts": partial(cf.DilutePotts, q=4, enter=2),
    "chain": partial(cf.Chain, rates=[[-1, 1, 0], [2, -3, 1], [0, 0.5, -0.5]]),
    "xy": cf.XY,
    "weight": partial(cf.Weight, weight=[[0, 3], [1, 2.5], [2, 1], [np.pi, 0.5]]),
    "on": partial(cf.ON, n=3),
}
WITH_BONDS = ("xy", "weight", "on")
WITH_LEVELS = ("gff", "villain", "minima")
X = (2, 2)


def of_set(found):
    ends = found.boundary
    return [found.vertices, found.intervals.tolist(), ends.value, ends.outside]


def ask(field, name):
    """Puts each kind of question that a field has, and returns the answers."""
    answers = [field.vertex_values, of_set(field.cluster(X))]
    if name in WITH_LEVELS:
        answers.append(of_set(field.first_passage_set(0.4)))
        answers.append(of_set(field.two_valued_set(0.0, 1.8)))
    if name not in WITH_BONDS:
        answers.append(field.at(field.graph.point([1, 7, 7, 20], [0.3, 0.1, 0.9, 0.5])))
    clusters = field.clusters()
    answers += [clusters.labels, clusters.lengths]
    if name in ("villain", "sphere", *WITH_BONDS):
        answers.append(field.clusters(axis=np.pi / 2).labels)
    if name == "minima":
        answers.append(field.first_passage_levels())
        answers.append(field.first_passage_levels(field.graph.point(9, 0.5), start=X))
    return plain(answers)


def explored(model, name):
    """A field and each kind of thing that rests on one, but for a resampled field."""
    for seed in range(100):
        field = model.sample(seed=seed)
        cluster = field.cluster(X)
        is_vacant = name.startswith("dilute") and field.at(X) == 0
        if not cluster.touches_boundary and not is_vacant:
            break
    things = {"field": field, "cluster": cluster, "clusters": field.clusters()}
    things["growth"] = field.grow(X)
    next(things["growth"])
    if name != "chain":
        things["reflected"] = field.reflect(cluster)
    if name == "gff":
        things["mean"] = field.conditional_mean(cluster)
    if name not in WITH_BONDS:
        things["complement"] = cluster.complement()
        things["revealed"] = field.reveal([X], [(3, 0.2, 0.6)])
        things["mesh"] = field.refine(0.6)
        field.picture(cluster, size=120)
    return things


def resampled(model):
    field = model.sample(seed=1)
    cluster = field.cluster(X)
    return {"cluster": cluster, "field": field.resample_outside(cluster, seed=2)}


def with_minima(model):
    """A field that was asked for one set before all its levels, and for others after."""
    field = model.sample(seed=1)
    before = field.first_passage_set(0.7)
    field.first_passage_levels()
    return {"before": before, "field": field}


def grown(model):
    """Sets that are small beside their graph, which are explored edge by edge."""
    field = model.sample(seed=1)
    things = {f"cluster {k}": field.cluster((k, 3 * k)) for k in range(1, 15)}
    things = {key: own for key, own in things.items() if own.vertex_count < 40}
    growth = field.grow([(20, 20), (20, 22), (21, 21)], level=-0.7, until=(30, 30))
    things.update({f"out to {far}": growth.out_to(far) for far in (0.5, 2.0, 2.7)})
    things["step"] = next(growth)
    things["further step"] = next(growth)
    return things


def drawn_as_before():
    """Brownian fields that were asked only what is still drawn in the same way.

    Each comes with some points, sets and meshes, and with its answers.
    Version 0.1.0 pickled this as nested-0.1.0.pkl.
    """
    graph = cf.Graph("box:7x6").with_boundary({"all": 0.3})
    points = graph.point([1, 7, 7, 20], [0.3, 0.1, 0.9, 0.5])
    rows = []
    for name in ("gff", "villain"):
        meshed, nested, clustered = (
            MODELS[name](graph).sample(seed=s) for s in (1, 2, 3)
        )
        mesh = meshed.refine(0.4)
        meshed.picture(size=120)
        rows.append((meshed, [], [mesh]))
        nested.at(points)
        sets = [nested.two_valued_set(-0.2, high) for high in (0.6, 1.0)]
        sets += [nested.first_passage_set(level) for level in (-0.5, -1.5, -0.9)]
        nested.picture(sets[0], size=120)
        nested.clusters(level=-0.7)
        rows.append((nested, sets, []))
        clustered.clusters().picture(size=120)
        sets = [clustered.cluster(x) for x in graph.vertices[8:34:2]]
        inner = next(own for own in sets if not own.touches_boundary)
        reflected = clustered.reflect(inner)
        sets.append(reflected.two_valued_set(-0.7, 0.9))
        rows.append((reflected, sets, [reflected.refine(0.4)]))
    return [
        (field, points, sets, meshes, plain([field.at(points), *map(of_set, sets)]))
        for field, sets, meshes in rows
    ]


def without_cuts():
    """Fields that were asked only for values and labels, each with its answers.

    Version 0.1.0 pickled this as without-cuts-0.1.0.pkl.
    """
    graph = cf.Graph("box:5x4").with_boundary({"all": 1})
    rows = []
    for name in ("sphere", "dilute-ising", "dilute-potts", "chain"):
        field = MODELS[name](graph).sample(seed=1)
        points = graph.point([1, 7, 7, 20], [0.3, 0.1, 0.9, 0.5])
        values = field.at(points)
        field.reveal([X], [(3, 0.2, 0.6)])
        mesh = field.refine(0.6)
        field.picture(size=120)
        clusters = field.clusters()
        answers = plain([values, mesh.value, clusters.labels])
        rows.append((field, points, mesh, clusters, answers))
    return rows


def results():
    """What rests on no field."""
    network = cf.Graph.from_edges([("a", (1, 2), 0.5), ((1, 2), 3, 2.0)], {"a": 1.0})
    graphs = [cf.Graph("torus:3x4"), cf.Graph("disc:2"), network, network.subdivide(2)]
    things = {f"graph {index}": graph for index, graph in enumerate(graphs)}
    things.update({name: make(network) for name, make in MODELS.items()})
    options = {"sweeps": 300, "seed": 1, "at": (1, 1)}
    things["run"] = cf.Villain("box:4x4").run(**options)
    things["estimate"] = things["run"]["cos"]
    things["scan"] = cf.scan(cf.GFF, "box:4x4", [0.5, 1.0], **options)
    things["analogy"] = cf.analogy("box:4x4", [1.0], **options)
    things["points"] = network.point([0, 1], 0.25)
    return things


def describe(thing, name):
    """The answers of anything that can be stored, in a form that JSON can hold."""
    match thing:
        case dict():
            return {key: describe(own, name) for key, own in thing.items()}
        case cf.Field():
            return ask(thing, name)
        case cf.Set():
            return plain(of_set(thing))
        case cf.Clusters():
            return plain([thing.labels, thing.lengths])
        case cf.Growth():
            return plain(of_set(thing.finish()))
        case cf.ConditionalMean():
            return plain(thing.at().round(9))
        case cf.Values():
            return plain([thing.edge, thing.offset, thing.value])
        case cf.Points():
            return plain([thing.edge, thing.offset])
        case cf.Graph():
            return plain([thing.name, thing.edges, list(thing.boundary.items())])
        case cf.Model():
            return [repr(thing), describe(thing.graph, name)]
        case cf.Estimate():
            return [str(thing.mean), str(thing.error)]
        case cf.Run():
            first = next(iter(thing))
            return [describe(dict(thing), name), plain(thing.series(first))]
        case cf.Scan():
            return [describe(run, name) for run in thing]
        case cf.Analogy():
            return [row["beta"] for row in thing.rows()]
    raise TypeError(type(thing))


def plain(answers):
    return json.loads(json.dumps(answers, default=lambda array: array.tolist()))


def store(folder, stem, things, name):
    # The growth is stored before its end, which is fixed already by the cluster.
    growth = things.pop("growth", None)
    answers = describe(things, name)
    if growth is not None:
        things["growth"] = growth
        answers["growth"] = answers["cluster"]
    (folder / f"{stem}.pkl").write_bytes(pickle.dumps(things, protocol=4))
    (folder / f"{stem}.json").write_text(json.dumps(answers, separators=(",", ":")))
    if hasattr(cf, "load") and "field" in things:
        things["field"].save(folder / f"{stem}.npz")


def main():
    warnings.simplefilter("ignore")
    folder = Path(__file__).parent / cf.__version__
    folder.mkdir()
    graph = cf.Graph("box:5x4").with_boundary({"all": 1})
    for name, make in MODELS.items():
        store(folder, name, explored(make(graph), name), name)
        if name not in WITH_BONDS:
            store(folder, f"{name}-resampled", resampled(make(graph)), name)
    store(folder, "gff-grown", grown(cf.GFF("box:45x45")), "gff")
    store(folder, "minima", with_minima(cf.GFF(graph)), "minima")
    store(folder, "results", results(), None)


if __name__ == "__main__":
    main()
