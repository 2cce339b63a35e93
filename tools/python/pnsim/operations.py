"""The analyses of a net. Each is also a method of `Net`.

They let other threads run meanwhile. Ctrl-C raises `Interrupted`, which has the results so far.
"""

from __future__ import annotations

import functools
import os
from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Any

from . import _core
from .errors import bad_option
from .frames import Frame
from .options import Path, Settings, Value, given, text_of, with_options
from .reports import Findings, PropertyAnswers, Reachability, Results, SweepResults
from .waiting import Found, OnProgress, report_of

if TYPE_CHECKING:
    from .net import Net


def model_of(net: Net) -> _core.Net:
    """Return the extension module's net, or say plainly that this is none."""
    if not hasattr(net, "_model"):
        raise TypeError(f"`net` must be a Net, not {type(net).__name__}. To read a file, call pnsim.load().")
    return net._model


def _analyse(kind: type[Found], operation: str, net: Net, options: Mapping[str, object],
             progress: OnProgress | None = None) -> Found:
    work = functools.partial(_core.analyse, operation, model_of(net), given(operation, options))
    return report_of(kind, work, net._files_read, progress)


@with_options
def run(net: Net, *, progress: OnProgress | None = None, **options: Any) -> Results:
    """Simulate the net and estimate its figures. Without a limit such as `until`, they are of the steady state."""
    return _analyse(Results, "run", net, options, progress)


@with_options
def solve(net: Net, *, progress: OnProgress | None = None, **options: Any) -> Results:
    """Give the figures of `run` exactly. If no method fits the net, the Error has the code "needs_simulation"."""
    return _analyse(Results, "solve", net, options, progress)


@with_options
def reach(net: Net, *, progress: OnProgress | None = None, **options: Any) -> Reachability:
    """Explore the markings, and decide bounds, deadlock, liveness and soundness."""
    return _analyse(Reachability, "reach", net, options, progress)


@with_options
def check_properties(net: Net, file: Path, *, progress: OnProgress | None = None, **options: Any) -> PropertyAnswers:
    """Answer a formula file of the Model Checking Contest."""
    asked: dict[str, Any] = {**given("check_properties", options), "file": [os.fsencode(file)]}
    work = functools.partial(_core.analyse, "check_properties", model_of(net), asked)
    return report_of(PropertyAnswers, work, net._files_read, progress)


@with_options
def structure(net: Net, **options: Any) -> Findings:
    """Find the net's classes, siphons and traps, and what they prove."""
    return _analyse(Findings, "structure", net, options)


@with_options
def invariants(net: Net, **options: Any) -> Findings:
    """Find the sums of tokens that never change, and the firings that restore the marking."""
    return _analyse(Findings, "invariants", net, options)


def _values_of(name: str, values: Value) -> str | list[str]:
    if isinstance(values, str):
        return values
    texts = [text_of(value, name) for value in (values if isinstance(values, Iterable) else [values])]
    if not texts:
        raise bad_option("factors", f"{name!r} has no values", "Give it some")
    return texts


def _rows_of(plan: Any) -> list[list[str]]:
    rows = plan.to_dict("records") if hasattr(plan, "to_dict") else list(plan)
    if not rows or not all(isinstance(row, Mapping) and row.keys() == rows[0].keys() for row in rows):
        raise bad_option("plan", "it has no rows, or they differ in their factors",
                         "Give a DataFrame, a list of dictionaries with the same keys, or a CSV file")
    return [list(map(str, rows[0])), *([text_of(row[name], name) for name in rows[0]] for row in rows)]


@with_options
def sweep(net: Net, factors: Settings | None = None, *, plan: Path | Frame | Iterable[Settings] | None = None,
          progress: OnProgress | None = None, **options: Any) -> SweepResults:
    """Run or solve the net at every combination of the factors' values, as in `{"servers": range(3, 10)}`.

    A factor is anything that `set` takes. Its values may also be a text such as "0.1..0.9:0.1". A `plan` lists points,
    each of which is tried with every combination of the factors.
    """
    model = model_of(net)
    values = [(name, _values_of(name, one)) for name, one in (factors or {}).items()]
    file = os.fsencode(plan) if isinstance(plan, (str, os.PathLike)) else b""
    rows = [] if plan is None or file else _rows_of(plan)
    if "time_unit" in (*(factors or ()), *(rows[0] if rows else ())):
        model = net._with_open_time_unit()
    work = functools.partial(_core.sweep, model, values, file, rows, given("sweep", options))
    return report_of(SweepResults, work, net._files_read, progress)
