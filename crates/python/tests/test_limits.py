"""Too little memory, and forked workers. Each case has a process of its own."""

import subprocess
import sys
import textwrap

import pytest

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="it reads /proc")

START = """
import os, resource, time
import numpy as np
import cablefield as cf

def used(column):
    with open("/proc/self/statm") as pages:
        return int(pages.read().split()[column]) * resource.getpagesize()

def refuses(work):
    try:
        work()
    except MemoryError as error:
        assert "memory" in str(error)
        return True
    return False

def limit(kind, more):
    if kind == "address space":
        resource.setrlimit(resource.RLIMIT_AS, [used(0) + more, resource.RLIM_INFINITY])
    else:
        # Nobody enforces it, as nobody does a control group's limit until it kills.
        os.environ["SLURM_MEM_PER_NODE"] = str((used(1) + more) // 2**20)
        time.sleep(0.11)  # The last reading of the limits must have expired.

def small():
    field = cf.GFF(cf.Graph("box:300x300")).sample(seed=1)
    return field.first_passage_set(-1.0).length
"""


def execute(lines: str) -> None:
    script = START + textwrap.dedent(lines)
    subprocess.run([sys.executable, "-c", script], check=True, timeout=120)


@pytest.mark.parametrize("kind", ["address space", "resident"])
def test_work_that_does_not_fit_raises_and_gives_its_memory_back(kind: str) -> None:
    execute(f"""
    ceiling = used(1) + 130_000_000
    limit({kind!r}, 130_000_000)
    expected = small()
    field = cf.GFF(cf.Graph("box:513x513")).sample(seed=1)
    first = field.first_passage_set(-0.5).length

    assert refuses(lambda: cf.GFF(cf.Graph("box:7000x7000")).sample())
    assert refuses(lambda: cf.GFF(cf.Graph("box:3000x3000")).sample().clusters().sizes)
    assert refuses(lambda: cf.Villain(cf.Graph("torus:4500x4500"), 1.0).run(sweeps=1))
    assert refuses(lambda: cf.Graph("torus:4500x4500").ends)
    assert refuses(lambda: field.refine(1e-3))
    assert small() == expected

    # Many small allocations, which the field keeps.
    sets = []
    assert refuses(lambda: sets.extend(field.first_passage_set(-k / 500) for k in range(1, 1500)))
    with open("/proc/self/status") as status:
        peak = 1024 * int(status.read().split("VmHWM:")[1].split()[0])
    assert {kind!r} != "resident" or peak < ceiling

    limit({kind!r}, 2_000_000_000)
    assert field.first_passage_set(-0.5).length == first
    assert field.first_passage_set(-len(sets) / 500).length == sets[-1].length
    assert field.first_passage_set(-(len(sets) + 1) / 500).length > sets[-1].length
    """)


def test_an_allocation_that_cannot_unwind_leaves_the_interpreter_alive() -> None:
    """The queue of a search for distances is the standard library's."""
    execute("""
    star = cf.Graph("tree:2200000x1").with_boundary([0])
    star.distance(0, 1)
    limit("address space", 70_000_000)
    try:
        star.distance(0, 1)
    except MemoryError as error:
        assert "keeps what it had" in str(error)
    else:
        raise AssertionError("it fitted")
    # What it keeps leaves less than the margin, within which any work may be refused.
    limit("address space", 70_000_000)
    assert cf.GFF(cf.Graph("box:33x33")).sample().first_passage_set(-1.0).length > 0
    """)


def test_forked_workers_draw_their_own_seeds_on_their_own_threads() -> None:
    execute("""
    import multiprocessing

    def draw(_):
        return float(cf.GFF(cf.Graph("box:513x513")).sample().at((200, 200)))

    draw(0)
    with multiprocessing.get_context("fork").Pool(4, maxtasksperchild=1) as pool:
        assert len(set(pool.map(draw, range(16), chunksize=1))) == 16
    """)


def test_a_box_that_does_not_fit_is_refused_before_any_table_is_made() -> None:
    execute("""
    import pytest

    limit("address space", 500_000_000)
    for model in (cf.GFF, cf.LoopSoup, cf.Villain):
        with pytest.raises(MemoryError, match="the boundary needs"):
            model("box:21^7").sample()
    with pytest.raises(MemoryError, match="the faces' centres needs"):
        cf.Graph("box:401^3").face_centers
    """)
