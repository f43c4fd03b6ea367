"""The shape of the package itself."""

import ast
import graphlib
import importlib
import pydoc
import re
from pathlib import Path

import cablefield as cf

#: Where version 0.1.0 had its public classes, which is how its pickles name them.
CLASSES = {
    "catalogue": "GFF ON XY Chain DiluteIsing DilutePotts Sphere Villain Weight",
    "field": "Field Refinement",
    "graph": "Graph",
    "models": "Fields Model",
    "pictures": "Layer Picture",
    "points": "Ends Point Points Values",
    "results": "Analogy Estimate Run Scan",
    "sets": "Clusters ConditionalMean Growth Set",
}


def imported_by(path: Path, modules: set[str]) -> set[str]:
    """The modules that a file imports anywhere: in a function, or only for its types."""
    found = set()
    for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
        if isinstance(node, ast.Import):
            found |= {alias.name for alias in node.names}
        elif isinstance(node, ast.ImportFrom) and node.module == "cablefield":
            names = (alias.name for alias in node.names)
            found |= {f"cablefield.{n if n in modules else '__init__'}" for n in names}
        elif isinstance(node, ast.ImportFrom):
            assert node.level == 0, f"{path.name} has a relative import"
            found.add(node.module)
    return {name for name in modules if f"cablefield.{name}" in found}


def test_the_modules_form_no_circle() -> None:
    files = [
        f for f in Path(cf.__file__).parent.iterdir() if f.suffix in (".py", ".pyi")
    ]
    modules = {path.stem for path in files}
    imports = {path.stem: imported_by(path, modules) for path in files}
    order = list(graphlib.TopologicalSorter(imports).static_order())
    assert order.index("graph") < order.index("field") < order.index("models")


def test_classes_are_where_old_pickles_look_for_them() -> None:
    for module, names in CLASSES.items():
        found = importlib.import_module(f"cablefield.{module}")
        for name in names.split():
            assert getattr(found, name) is getattr(cf, name)


def test_help_shows_each_option_and_short_types() -> None:
    text = pydoc.render_doc(cf, renderer=pydoc.plaintext)
    assert "rel_error: float | None = ..." in text and "colour_map: str" in text
    assert not re.search(r"Unpack|_SupportsArray|numpy\.dtype|\w: ForwardRef", text)
