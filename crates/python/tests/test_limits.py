"""Too little memory, and forked workers. Each case has a process of its own."""

import subprocess
import sys
import textwrap

import pytest

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="it reads /proc")

START = """
import os, resource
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

def small():
    field = cf.GFF(cf.Graph("box:300x300")).sample(seed=1)
    return field.first_passage_set(-1.0).length
"""

# The second is enforced by nobody, as a control group's limit is not until it kills.
LIMITS = {
    "address space": "resource.setrlimit(resource.RLIMIT_AS, [used(0) + 150_000_000] * 2)",
    "resident": "os.environ['SLURM_MEM_PER_NODE'] = str(used(1) // 2**20 + 150)",
}


def execute(*parts: str) -> None:
    script = "\n".join(map(textwrap.dedent, (START, *parts)))
    subprocess.run([sys.executable, "-c", script], check=True, timeout=120)


@pytest.mark.parametrize("limit", LIMITS)
def test_work_that_does_not_fit_raises_and_gives_its_memory_back(limit: str) -> None:
    work = """
    expected = small()
    field = cf.GFF(cf.Graph("box:513x513")).sample(seed=1)
    first = field.first_passage_set(-0.5).length
    assert refuses(lambda: cf.GFF(cf.Graph("box:7000x7000")).sample())
    assert refuses(lambda: cf.GFF(cf.Graph("box:3300x3300")).sample().clusters().sizes)
    assert refuses(lambda: cf.Villain(cf.Graph("torus:4500x4500"), 1.0).run(sweeps=1))
    assert refuses(lambda: cf.Graph("torus:4500x4500").ends)
    assert refuses(lambda: field.refine(1e-3))
    assert small() == expected
    assert refuses(lambda: [field.first_passage_set(-0.002 * k) for k in range(1, 1500)])
    assert field.first_passage_set(-0.5).length == first
    assert resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024 < ceiling
    """
    execute("ceiling = used(1) + 160_000_000", LIMITS[limit], work)


def test_an_allocation_that_cannot_unwind_leaves_the_interpreter_alive() -> None:
    """The queue of a search for distances is the standard library's."""
    work = """
    for _ in range(2):
        assert refuses(lambda: star.distance(0, 1))
    assert small() > 0
    """
    before = """
    star = cf.Graph("tree:4500000x1")
    star.point(edge=0, offset=0.5), cf.GFF(star)
    resource.setrlimit(resource.RLIMIT_AS, [used(0) + 240_000_000] * 2)
    """
    execute(before, work)


def test_forked_workers_draw_their_own_seeds_on_their_own_threads() -> None:
    execute("""
    import multiprocessing

    def draw(_):
        return float(cf.GFF(cf.Graph("box:513x513")).sample().at((200, 200)))

    draw(0)
    with multiprocessing.get_context("fork").Pool(4, maxtasksperchild=1) as pool:
        assert len(set(pool.map(draw, range(16), chunksize=1))) == 16
    """)
