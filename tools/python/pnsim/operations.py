"""The analyses of a net. Each is also a method of `Net`.

They let other threads run meanwhile. Ctrl-C raises `Interrupted`, which has the results so far.
"""

from __future__ import annotations

import functools
import os
from collections.abc import Callable, Iterable, Mapping
from typing import TYPE_CHECKING, Any, NamedTuple, TypeVar

from . import _core
from .errors import Interrupted, bad_option
from .frames import Frame
from .options import Path, Settings, Value, given, text_of, with_options
from .reports import Findings, Reachability, Report, Results, SweepResults

if TYPE_CHECKING:
    from .net import Net

_Found = TypeVar("_Found", bound=Report)


class Progress(NamedTuple):
    """How far an analysis has got. A `progress` function gets one up to 20 times a second, on the calling thread."""

    stage: str
    #: The firings so far, or the states that a search has found.
    done: int
    #: The fraction of the work that is done, if that can be told.
    share: float | None


def _await(kind: type[_Found], work: Callable[[Any], _core.Answer], files_read: Callable[[], list[bytes]],
           progress: Callable[[Progress], object] | None) -> _Found:
    def tell(news: tuple[str, int, float | None]) -> None:
        if progress is not None:
            progress(Progress(*news))

    try:
        return kind(work(None if progress is None else tell), files_read())
    except KeyboardInterrupt as interrupt:
        if not hasattr(interrupt, "_pnsim_answer"):
            raise
        ended = Interrupted()
        ended.results = kind(getattr(interrupt, "_pnsim_answer"), files_read())
        raise ended from None


def _analyse(kind: type[_Found], operation: str, net: Net, options: Mapping[str, object],
             progress: Callable[[Progress], object] | None = None) -> _Found:
    model = net._model
    work = functools.partial(_core.analyse, operation, model, given(operation, options))
    return _await(kind, work, model.files, progress)


@with_options
def run(net: Net, *, progress: Callable[[Progress], object] | None = None, **options: Any) -> Results:
    """Simulate the net and estimate its figures. Without a limit such as `until`, they are of the steady state."""
    return _analyse(Results, "run", net, options, progress)


@with_options
def solve(net: Net, *, progress: Callable[[Progress], object] | None = None, **options: Any) -> Results:
    """Give the figures of `run` exactly. If no method fits the net, the Error has the code "needs_simulation"."""
    return _analyse(Results, "solve", net, options, progress)


@with_options
def reach(net: Net, *, progress: Callable[[Progress], object] | None = None, **options: Any) -> Reachability:
    """Explore the markings, and decide bounds, deadlock, liveness and soundness."""
    return _analyse(Reachability, "reach", net, options, progress)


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
    return [text_of(value, name) for value in (values if isinstance(values, Iterable) else [values])]


def _rows_of(plan: Any) -> list[list[str]]:
    rows = plan.to_dict("records") if hasattr(plan, "to_dict") else list(plan)
    if not rows or not all(isinstance(row, Mapping) and row.keys() == rows[0].keys() for row in rows):
        raise bad_option("plan", "it has no rows, or they differ in their factors",
                         "Give a DataFrame, a list of dictionaries with the same keys, or a CSV file")
    return [list(map(str, rows[0])), *([text_of(row[name], name) for name in rows[0]] for row in rows)]


@with_options
def sweep(net: Net, factors: Settings | None = None, *, plan: Path | Frame | Iterable[Settings] | None = None,
          progress: Callable[[Progress], object] | None = None, **options: Any) -> SweepResults:
    """Run or solve the net at every combination of the factors' values, as in `{"servers": range(3, 10)}`.

    A factor is anything that `set` takes. Its values may also be a text such as "0.1..0.9:0.1". A `plan` lists points,
    each of which is tried with every combination of the factors.
    """
    model = net._model
    values = [(name, _values_of(name, one)) for name, one in (factors or {}).items()]
    file = os.fsencode(plan) if isinstance(plan, (str, os.PathLike)) else b""
    rows = [] if plan is None or file else _rows_of(plan)
    if "time_unit" in (*(factors or ()), *(rows[0] if rows else ())):
        model = net._with_open_time_unit()
    work = functools.partial(_core.sweep, model, values, file, rows, given("sweep", options))
    return _await(SweepResults, work, model.files, progress)
