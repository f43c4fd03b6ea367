"""How many errors a case's numbers are from its answer. A withheld number scores NaN."""

import warnings

import numpy as np

import cablefield as cf

from . import angles, heights, states, vectors
from .case import CASES, Case
from .exact import Array

__all__ = ["CASES", "angles", "heights", "of_runs", "of_samples", "states", "vectors"]

SWEEPS = 2000

#: After this many refusals and no field, a case is taken to refuse them all.
REFUSALS = 3


def _spins(field: cf.Field) -> Array:
    return field.vertex_values.reshape(field.graph.vertex_count, -1)


def _score(mean: float, error: float | None, answer: float) -> float:
    if error is None or np.isnan(error):
        return np.nan
    return (mean - answer) / max(error, 1e-9 * abs(answer), 1e-300)


def of_runs(case: Case, seeds: range) -> list[float]:
    own = {"own": lambda field: float(case.measure(_spins(field)))}
    options = {"sweeps": SWEEPS, "observe": own} | case.options
    scores = []
    for seed in seeds:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            run = case.model.run(seed=seed, **options)
        estimate = run[next(iter(run))]
        scores.append(_score(estimate.mean, estimate.error, case.answer))
    return scores


def of_samples(case: Case, seeds: range) -> tuple[list[float], int]:
    """The score of the mean over one sample for each seed, and how many were refused."""
    if case.measure is None or case.is_rare:
        return [], 0
    values: list[float] = []
    for tried, seed in enumerate(seeds):
        if tried == REFUSALS and not values:
            return [np.nan], len(seeds)
        try:
            field = case.model.sample(seed, update=case.options.get("update", "auto"))
        except ValueError as refusal:
            if "no sample to give" not in str(refusal):
                raise
        else:
            values.append(float(case.measure(_spins(field))))
    error = np.std(values, ddof=1) / np.sqrt(len(values)) if len(values) >= 20 else None
    return [_score(float(np.mean(values)), error, case.answer)], len(seeds) - len(
        values
    )
