"""The examples and the manual's Python run as they are written."""

import re
import subprocess
import sys
from pathlib import Path

import nbclient
import nbformat
import pytest

ROOT = Path(__file__).resolve().parents[3]
EXAMPLES = ROOT / "examples" / "python"
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
BLOCKS = re.compile(r"```python\n(.*?)```", re.DOTALL)


@pytest.mark.parametrize(
    "path", sorted(EXAMPLES.glob("*.py")), ids=lambda own: own.stem
)
def test_an_example_prints_its_result(path, tmp_path):
    assert subprocess.check_output([sys.executable, path], cwd=tmp_path)


def test_the_notebook_shows_its_pictures_and_its_table():
    notebook = nbformat.read(EXAMPLES / "local_sets.ipynb", as_version=4)
    nbclient.NotebookClient(notebook, timeout=300).execute()
    outputs = [own for cell in notebook.cells for own in cell.get("outputs", [])]
    kinds = [kind for output in outputs for kind in output.get("data", {})]
    assert (kinds.count("image/png"), kinds.count("text/html")) == (4, 2)


@pytest.mark.parametrize(
    "page",
    [own for own in PAGES if BLOCKS.search(own.read_text())],
    ids=lambda own: own.stem,
)
def test_the_python_of_a_page_runs(page, tmp_path):
    code = "\n".join(BLOCKS.findall(page.read_text()))
    run = subprocess.run([sys.executable, "-c", code], cwd=tmp_path, check=False)
    assert run.returncode == 0
