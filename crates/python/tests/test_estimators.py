"""The options that choose an estimator and its origins."""

import pytest

import cablefield as cf


def test_the_default_estimator_agrees_with_the_plain_one_and_is_sharper():
    model = cf.Villain("torus:8x8", beta=0.8)
    options = {"observe": "cos", "from_": (0, 0), "at": (2, 0), "sweeps": 2000}
    ours = model.run(seed=1, **options)["cos"]
    plain = model.run(seed=2, estimator="plain", **options)["cos"]
    assert abs(ours.mean - plain.mean) < 4 * plain.error
    assert ours.error < plain.error / 3
    with pytest.raises(ValueError, match="auto or plain"):
        model.run(estimator="best")


def test_around_says_what_it_averages_over():
    run = cf.GFF("box:9x9").run(seed=1, radius=2, around=1, sweeps=200)
    assert any("9 in all" in note for note in run.conventions)
    assert run["one_arm"].variance < run["one_arm"].mean * (1 - run["one_arm"].mean) / 2
