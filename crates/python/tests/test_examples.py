"""The examples and the manual's snippets run as they are written."""

import re
import runpy
import subprocess
import sys
from pathlib import Path

import nbclient
import nbformat
import pytest

ROOT = Path(__file__).resolve().parents[3]
EXAMPLES = ROOT / "examples" / "python"
SNIPPETS = runpy.run_path(str(ROOT / "docs" / "snippets.py"))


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


def shortened(snippet):
    """A run whose output is not shown may take minutes, so it is tried with few sweeps."""
    if snippet["printed"] is not None:
        return snippet[0]
    code = re.sub(r"--rel-error \S+", r"\g<0> --sweeps 20000", snippet[0])
    return re.sub(r"--sweeps (\d+)", lambda n: f"--sweeps {int(n[1]) // 500 + 4}", code)


def without_numbers(text):
    """Those may differ from one kind of machine to another."""
    return re.sub(r"-?\d[\d.e-]*(\(\d+\))?", "0", text).split()


@pytest.mark.parametrize("page", SNIPPETS["PAGES"], ids=lambda own: own.stem)
def test_the_snippets_of_a_page_run_and_print_what_it_says(page, tmp_path):
    text = SNIPPETS["SNIPPET"].sub(shortened, page.read_text(encoding="utf-8"))
    # So short a scan cannot show a crossing, and says so.
    printed = SNIPPETS["run"](text, tmp_path, excuse="has no crossing")
    for snippet, output in zip(
        SNIPPETS["SNIPPET"].finditer(text), printed, strict=True
    ):
        if snippet["printed"] is not None:
            assert without_numbers(output) == without_numbers(snippet["printed"])
