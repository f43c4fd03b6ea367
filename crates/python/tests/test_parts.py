"""Faces, and the parts of a field of angles, from Python and from the command."""

import pickle
import subprocess
import sys

import numpy as np
import pytest

import cablefield as cf


def wrap(angles):
    return (angles + np.pi) % (2 * np.pi) - np.pi


def unwrapped_rises(field):
    mesh = field.refine(0.02)
    steps = wrap(np.diff(mesh.value)) * (np.diff(mesh.edge) == 0)
    return np.bincount(mesh.edge[1:], steps)


def command(line, *more):
    arguments = [sys.executable, "-m", "cablefield", *line.split(), *more]
    return subprocess.run(arguments, capture_output=True, text=True, check=False)


@pytest.mark.parametrize("name", ["torus:5x6", "grid:4x3x5", "honeycomb:7x6"])
def test_the_parts_are_those_of_the_mesh_and_of_a_pickle(name):
    field = cf.Villain(name, beta=0.3).sample(seed=1)
    graph, charges = field.graph, field.vortices
    rises = unwrapped_rises(field)
    tails, heads = field.vertex_values.ravel()[graph.ends.T]
    assert rises == pytest.approx(heads - tails + 2 * np.pi * field.windings)

    along = dict(zip(map(tuple, graph.ends.tolist()), rises, strict=True))
    along |= {(head, tail): -rise for (tail, head), rise in along.items()}
    turns = [
        sum(along[side] for side in zip(face, face[1:] + face[:1], strict=True))
        for face in graph.faces
    ]
    assert turns == pytest.approx(2 * np.pi * np.ma.compressed(charges), abs=1e-9)
    assert len(graph.face_centers) == len(turns) and charges.any()

    assert field.spin_wave.shape == field.vortex_part.shape == graph.shape
    rest = wrap(field.spin_wave + field.vortex_part - field.vertex_values)
    assert np.abs(rest).max() < 1e-12
    copy = pickle.loads(pickle.dumps(field))
    assert (copy.vortices == charges).all()
    assert (copy.spin_wave == field.spin_wave).all()
    with pytest.raises(ValueError, match="read-only"):
        charges[0] = 7


def test_a_vortex_is_at_its_least_corner_in_its_own_plane():
    x, _, z = np.indices((4, 3, 5))
    angles = np.arctan2(z - 2.5, x - 0.5)
    field = cf.XY("grid:4x3x5").extend(angles)
    assert field.vortices.shape == (3, 4, 3, 5) and field.vortices.count() == 98
    assert np.argwhere(field.vortices).tolist() == [[1, 0, y, 2] for y in range(3)]
    assert field.vortices.sum() == 3
    flat = cf.XY("grid:4x5").extend(-angles[:, 0])
    assert flat.vortices.shape == (3, 4) and flat.vortices[0, 2] == -1
    assert flat.picture(vortices=True).layers[-1].points.tolist() == [[0.5, 2.5]]
    sliced = field.picture(vortices=True, slice=":,1,:")
    assert sliced.layers[-2].points.tolist() == [[0.5, 2.5]]
    with pytest.raises(ValueError, match="only villain"):
        _ = field.spin_wave
    with pytest.raises(ValueError, match="villain, xy and weight"):
        _ = cf.GFF("box:3x3").sample().vortices


def test_the_command_writes_and_draws_the_same_parts(tmp_path):
    field = cf.Villain("box:6x7", beta=0.4).sample(seed=3)
    line = "sample villain --graph box:6x7 --beta 0.4 --seed 3 --parts --out"
    for name in ("parts.npz", "parts.svg"):
        assert command(line, tmp_path / name).returncode == 0
    written = np.load(tmp_path / "parts.npz")
    assert np.array_equal(written["face_charge"], field.vortices)
    assert np.array_equal(written["face_y"].ravel(), field.graph.face_centers[:, 1])
    assert np.array_equal(written["edge_winding"], field.windings)
    assert np.array_equal(written["vertex_spin_wave"], field.spin_wave)
    assert np.array_equal(written["vertex_vortex_part"], field.vortex_part)
    assert "spin wave" in (tmp_path / "parts.svg").read_text(encoding="utf-8")
    names = [layer.name for layer in field.picture(parts=True).layers]
    assert names == ["θ", "φ", "v", "vortex", "antivortex"]
    refused = command("sample gff --graph box:3x3 --parts")
    assert refused.returncode == 2 and "villain, xy and weight" in refused.stderr


def test_the_page_of_the_analogy_has_the_duality_and_the_sets(tmp_path):
    found = cf.analogy("grid:5x5", [0.6], sweeps=2000, seed=1)
    (row,) = found.rows()
    assert row["product"] == pytest.approx(row["gff_cos"] * row["vortex_factor"])
    assert abs(row["dual_sum"] - row["dual_green"]) < 4 * row["dual_sum_error"]
    line = "analogy --graph grid:5x5 --beta 0.6 --sweeps 2000 --seed 1 --out"
    assert "integer-gff" in command(line, tmp_path / "page.svg").stdout
    pages = [(tmp_path / "page.svg").read_text(encoding="utf-8")]
    pages.append(pickle.loads(pickle.dumps(found)).picture().svg())
    assert all("duality" in page and "its spin wave" in page for page in pages)
    sets = [layer for layer in found.picture().layers if layer.name]
    curves = found.picture()._core.panels()[0][-1]
    colours = {name: colour for name, colour, *_ in curves}
    shown = [layer.colours.tobytes() for layer in sets]
    assert shown == [colours["Villain"], colours["free field"]]
