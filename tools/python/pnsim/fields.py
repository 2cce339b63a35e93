"""A class for each kind of record in the results, made from the tables of fields that the JSON is written from.

The build writes fields.pyi, which shows these classes to editors and type checkers.
"""

from typing import Any

from . import _core
from .records import Durations, Estimate, Named, Record, attribute_for


def _make_classes() -> dict[str, type]:
    known: dict[str, Any] = {"boolean": bool, "integer": int, "number": float, "string": str, "any": Any,
                             "Estimate": Estimate, "Durations": Durations}
    containers: dict[str, Any] = {"list": list, "by_name": Named}
    for name, fields in _core.schema.items():
        annotations = {}
        for key, layers, innermost in fields:
            hint = known[innermost]
            for layer in reversed(layers):
                hint = hint | None if layer == "optional" else containers[layer][hint]
            annotations[attribute_for(key)] = hint
        known[name] = type(name, (Record,), {"__annotations__": annotations, "__module__": __name__})
    return {name: known[name] for name in _core.schema}


globals().update(_make_classes())
