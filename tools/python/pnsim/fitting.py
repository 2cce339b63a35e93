"""Fits distributions to data, and a queue to its log."""

from __future__ import annotations

import csv
import datetime
import functools
import io
import numbers
import os
from collections.abc import Iterable, Mapping
from typing import Any, TypeAlias

from . import _core
from .errors import bad_option
from .fits import DurationFit, LogFit
from .frames import Frame
from .options import Path, given, text_of, with_options
from .waiting import Found, OnProgress, report_of

#: A CSV file, a DataFrame, or a dictionary of columns.
Table: TypeAlias = Path | Frame | Mapping[str, Iterable[Any]]


def _cell(value: Any, heading: str) -> str:
    if isinstance(value, Iterable) and not isinstance(value, str):
        raise bad_option("data", "a value is itself a list", "Give one column")
    # NaN and NaT are the only values that differ from themselves, and pandas' NA cannot even say whether it does.
    if value is None or type(value).__name__ == "NAType" or value != value:
        return ""
    kind = getattr(getattr(value, "dtype", None), "kind", "")
    if isinstance(value, (datetime.date, datetime.time)) or kind == "M":
        return str(value)
    if isinstance(value, numbers.Real) and not isinstance(value, numbers.Integral):
        return f"{float(value):.16e}"  # In a file, 1.234 might mean a thousand.
    return text_of(value, heading)


def _heading(label: object) -> str:
    """In a file, a heading such as the 0 of a DataFrame without names would be one more observation."""
    return str(label) if str(label)[:1].isalpha() else f"column {label}"


def _as_csv(data: Any, wanted: list[str]) -> str:
    """Write the columns that are needed, so that data in memory are read by the same rules as those in a file."""
    if not isinstance(data, Mapping) and not hasattr(data, "columns"):
        data = {wanted[0] if wanted else getattr(data, "name", None) or "values": data}
    columns = {_heading(label): data[label] for label in data}
    needed = {heading: one for heading, one in columns.items() if heading.lower() in map(str.lower, wanted)}
    # If a column is missing, the library sees them all, and lists them in its message.
    cells = [[heading, *(_cell(value, heading) for value in one)]
             for heading, one in (needed if wanted and len(needed) == len(wanted) else columns).items()]
    if len(set(map(len, cells))) > 1:
        raise bad_option("data", "its columns differ in length", "Give a value or None for each row")
    text = io.StringIO()
    csv.writer(text).writerows(zip(*cells))
    return text.getvalue()


def _fit(kind: type[Found], operation: str, data: Any, wanted: list[str], options: Mapping[str, object],
         progress: OnProgress | None = None) -> Found:
    is_file = isinstance(data, (str, os.PathLike))
    file = os.fsencode(data) if is_file else b"`data`"
    wanted = wanted if is_file else list(map(_heading, wanted))
    files_read = [os.path.abspath(file)] if is_file else []
    work = functools.partial(_core.fit, file, None if is_file else _as_csv(data, wanted), wanted,
                             given(operation, options))
    return report_of(kind, work, files_read.copy, progress)


@with_options
def fit(data: Table | Iterable[Any], column: str | None = None, **options: Any) -> DurationFit:
    """Fit distributions by maximum likelihood, and rank them.

    The data are a list, an array or a Series, or one `column` of a CSV file or a DataFrame. They may be numbers,
    durations, or moments, whose gaps are then fitted.
    """
    return _fit(DurationFit, "fit", data, [] if column is None else [column], options)


@with_options
def fit_log(data: Table, arrival: str, start: str, end: str, *, progress: OnProgress | None = None,
            **options: Any) -> LogFit:
    """Fit a queue to the columns of its log that say when each customer came, began service and left."""
    return _fit(LogFit, "fit_log", data, [arrival, start, end], options, progress)
