"""The functions of one edge, and how they broadcast."""

import numpy as np
import pytest
from scipy import stats

import cablefield as cf


def test_the_kernel_is_a_sum_over_images() -> None:
    t, x = np.array([[0.1], [1.0], [9.0]]), np.linspace(-7, 7, 70_001)
    images = sum(stats.norm.pdf(x + 2 * np.pi * n, scale=t**0.5) for n in range(-6, 7))
    np.testing.assert_allclose(cf.log_circle_kernel(t, x), np.log(images), atol=1e-12)
    assert isinstance(cf.log_circle_kernel(1, 0), float)
    assert cf.log_circle_kernel(1, []).shape == (0,)
    assert np.isnan(cf.log_circle_kernel(1, [np.nan, np.inf])).all()


def test_survival_follows_the_reflection_principle() -> None:
    t, a, b = 0.9, np.array([[-1.0], [0.3]]), np.array([0.0, 0.5, 1.2])
    mirrored = cf.log_circle_kernel(t, np.pi - a - b) - cf.log_circle_kernel(t, a - b)
    assert cf.half_circle_survival(t, a, b) == pytest.approx(-np.expm1(mirrored))
    assert cf.band_survival(t, 0.3, b, np.inf) == pytest.approx(-np.expm1(-0.6 * b / t))


def test_times_that_meet_one_bridge_lie_on_one_path() -> None:
    ends, times = np.zeros(20_000), np.array([0.5, 0.6, 2.0])
    rows = cf.line_bridge(ends[:, None], 1.0, 2.0, times, seed=1)
    steps = (rows[:, 1] - rows[:, 0] - 0.05) / (0.1 * 1.9 / 2) ** 0.5
    assert stats.kstest(steps, "norm").pvalue > 1e-4
    assert np.array_equal(rows.T, cf.line_bridge(ends, 1, 2, times[:, None], seed=1))
    assert np.array_equal(rows[0], cf.line_bridge(0, 1, 2, times, seed=1))


def test_a_circle_bridge_has_the_density_of_two_kernels() -> None:
    angles = cf.circle_bridge(np.zeros(20_000), 3.0, 2.0, 0.7, seed=1)
    grid = np.linspace(-np.pi, np.pi, 20_001)
    density = np.exp(
        cf.log_circle_kernel(0.7, grid) + cf.log_circle_kernel(1.3, 3 - grid)
    )
    cumulative = np.interp(angles, grid, density.cumsum() / density.sum())
    assert stats.kstest(cumulative, "uniform").pvalue > 1e-4


def test_bad_input_names_its_cause() -> None:
    with pytest.raises(ValueError, match="duration must be positive"):
        cf.band_survival([1, -1], 0.5, 0.5, 1)
    with pytest.raises(ValueError, match="not between 0"):
        cf.circle_bridge(0, 0, 1, [2])
    with pytest.raises(ValueError, match=r"a\[:, None\]"):
        cf.circle_bridge([0, 1], 0, 1, [0.1, 0.2, 0.3])
