"""Opening a saved field."""

from __future__ import annotations

import json

from cablefield import _core, catalogue
from cablefield.arguments import FilePath
from cablefield.family import Family, fresh_token
from cablefield.field import Field
from cablefield.models import Model
from cablefield.notes import noted_graph


def load(path: FilePath) -> Field:
    """The field that `Field.save` or the command's `--save` wrote.

    It gives the same answers to all that it had been asked, on any machine and in any
    later version, and can be explored further.
    """
    core, text = _core.Field.load(path)
    notes, spec = json.loads(text) or {}, json.loads(core.spec())
    name, beta = spec.pop("model"), spec.pop("beta")
    kinds = (
        own for own in Model.__subclasses__() if own.__module__ == catalogue.__name__
    )
    kind = next(own for own in kinds if own.name == name)
    parameters = {key: value for key, value in spec.items() if value is not None}
    model = kind.__new__(kind)
    model._start(noted_graph(core.graph(), notes), beta, parameters)
    family = Family(model, notes.get("seed"), notes.get("sets", ()))
    return Field(family, core.known_as(core.token() or fresh_token()))
