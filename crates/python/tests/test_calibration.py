"""The quick part of benches/calibrate.py."""

from pathlib import Path

import numpy as np
import pytest

QUICK = [
    "villain_pinned_vortex",
    "villain_walls_in_a_row",
    "villain_wall_round_a_torus",
    "villain_rare_vortex",
    "xy_cold_twisted_path",
    "xy_strands",
    "xy_thin_torus",
    "weight_flat_top_and_short_edges",
    "ising_rare_flip",
    "plane_pinned_vortex",
    "heisenberg_opposite_ends",
    "sphere_nearly_opposite_ends",
    "dilute_ising_tempered_interface",
    "dilute_potts_first_order",
    "chain_between_its_ends",
    "gff_eight_decades",
    "integer_tilted_strip",
]


@pytest.mark.parametrize("name", QUICK)
def test_no_number_is_five_errors_off(name, monkeypatch):
    monkeypatch.syspath_prepend(Path(__file__).parents[3] / "benches")
    from calibration.scores import CASES, of_runs, of_samples

    case = CASES[name]()
    scores = np.array(of_runs(case, range(3)) + of_samples(case, range(40))[0])
    given = scores[~np.isnan(scores)]
    assert len(given) >= len(scores) / 2
    assert np.abs(given).max() < 5
