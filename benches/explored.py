"""Questions to a field that has been explored, and meshes through Python."""

import time
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import numpy as np
import scipy_baseline
from harness import CRITICAL, Row, least_ns, package, planar_edges, write_edges

Question = Callable[[Any], object]

EXPLORATIONS: dict[str, Question] = {
    "a first passage set": lambda field: field.first_passage_set(-0.6),
    "four of them": lambda field: [
        field.first_passage_set(level) for level in (-0.2, -0.4, -0.6, -0.8)
    ],
    "clusters": lambda field: field.clusters(),
    "their lengths": lambda field: field.clusters().lengths,
    "a set and clusters": lambda field: (
        field.first_passage_set(-0.6),
        field.clusters(),
    ),
    "a two-valued set": lambda field: field.two_valued_set(-0.9, 1.5),
    "a wider one": lambda field: field.two_valued_set(-1.5, 1.5),
    "a mesh": lambda field: field.refine(0.5),
}
QUESTIONS: dict[str, Question] = {
    "a two-valued set": lambda field: field.two_valued_set(-1.2, 1.2),
    "a mesh": lambda field: field.refine(0.25),
}


def planar_network(size: int) -> Any:
    """A Delaunay graph, with one vertex in a hundred held at 0."""
    graph = package().Graph(write_edges("roads", *planar_edges(size)))
    return graph.with_boundary(list(graph.vertices)[::100])


def cpu_ns(question: Question, model: Any, values: Any, before: Question) -> float:
    """The cost of a question to a field with these values that was asked another."""

    def prepared() -> tuple[Any]:
        field = model.extend(values, seed=1)
        before(field)
        return (field,)

    return least_ns(question, 5, prepare=prepared, clock=time.process_time)


def explored() -> Iterator[Row]:
    """A question to an explored field, against the same to a fresh one: ns for an edge."""
    cf = package()
    graphs = {"385²": cf.Graph("box:385x385"), "a network": planar_network(50_000)}
    for place, graph in graphs.items():
        heights = cf.GFF(graph).sample(1).vertex_values
        for model in cf.GFF(graph), cf.Villain(graph, beta=1.0):
            for asked, question in QUESTIONS.items():
                cost = partial(cpu_ns, question, model, heights)
                fresh = cost(lambda _: None) / graph.edge_count
                for earlier, exploration in EXPLORATIONS.items():
                    work = f"{model.name} on {place}: {asked} after {earlier}"
                    yield work, cost(exploration) / graph.edge_count, fresh


def extended_values(model: Any, angles: Any, spacing: float) -> Any:
    return model.extend(angles, seed=1).refine(spacing).value


def meshes() -> Iterator[Row]:
    """Villain's `extend` and `refine` to a NumPy array, against `circle_bridges`: ns for a point."""
    cf = package()
    graphs = {"225²": cf.Graph("torus:225x225"), "a network": planar_network(33_000)}
    for points in (63, 15):
        work, count = scipy_baseline.circle_bridges(points=points)
        theirs = scipy_baseline.best_ns(work, count)
        for place, graph in graphs.items():
            graph = graph.without_boundary()
            model = cf.Villain(graph, beta=CRITICAL["villain"])
            angles = np.random.default_rng(0).uniform(-np.pi, np.pi, graph.shape)
            spacing = graph.total_length / graph.edge_count / (points + 1)
            job = partial(extended_values, model, angles, spacing)
            inner = job().size - 2 * graph.edge_count
            own = least_ns(job, 7, clock=time.process_time) / inner
            yield f"{points} points an edge on {place}", own, theirs
