"""Writes Python's values as the text of a model, and gives the operations the keywords that options.cpp lists."""

import ast
import datetime
import decimal
import difflib
import inspect
import math
import numbers
import os
from collections.abc import Callable, Iterable, Mapping
from typing import Any, TypeAlias, TypeVar

from . import _core
from .errors import bad_option

Path: TypeAlias = str | os.PathLike[str]
#: A whole number, which may be written as 1e6.
Count: TypeAlias = int | float
#: A number in the net's unit, or an expression such as "8 h" or "2 * shift".
Time: TypeAlias = float | str | datetime.timedelta
Texts: TypeAlias = str | Iterable[str]
#: A number, an expression, a word, or a list of those. None removes a setting.
Value: TypeAlias = float | str | datetime.timedelta | Iterable[Any] | None
Settings: TypeAlias = Mapping[str, Value]

Function = TypeVar("Function", bound=Callable[..., Any])


def text_of(value: Any, name: str) -> str:
    """Return the value as a model's file would have it. `name` says in a message whose value it is."""
    if isinstance(value, str):
        return value
    if value is None:
        return "none"
    if isinstance(value, Iterable) and not isinstance(value, (Mapping, bytes, set, frozenset)):
        return f"[{', '.join(text_of(item, name) for item in value)}]"
    return _scalar(value, name)


def _scalar(value: Any, name: str) -> str:
    # NumPy's truth values are no numbers, and its durations pass for whole numbers of some unit.
    kind = getattr(getattr(value, "dtype", None), "kind", "")
    if isinstance(value, bool) or kind == "b":
        return "true" if value else "false"
    if kind == "m":
        return f"{_number(value / type(value)(1, 's'), name)} s"
    if isinstance(value, datetime.timedelta):
        return f"{_number(value / datetime.timedelta(seconds=1), name)} s"
    return str(int(value)) if isinstance(value, numbers.Integral) else _number(value, name)


def _wrong_type(value: object, name: str, wanted: str) -> TypeError:
    return TypeError(f"`{name}` must be {wanted}, not {type(value).__name__}")


def _number(value: object, name: str) -> str:
    if isinstance(value, bool) or not isinstance(value, (numbers.Real, decimal.Decimal)):
        raise _wrong_type(value, name, "a number")
    if math.isnan(value):
        raise bad_option(name, "a value is missing (NaN)", "Give a number")
    return repr(float(value))


def count_of(value: Any, name: str, most: int = 2**64 - 1) -> int:
    """Return a whole number that is 0 or more, or raise an exception that names it."""
    if math.isinf(float(_number(value, name))) or value != int(value) or not 0 <= int(value) <= most:
        raise bad_option(name, f"{value} is not a whole number from 0 to {most}", "Give one such as 20 or 1e6")
    return int(value)


def _checked(value: Any, name: str, kind: type) -> Any:
    if not isinstance(value, kind):
        raise _wrong_type(value, name, f"a {kind.__name__}")
    return value


def _flag(value: object, name: str) -> list[str]:
    if value not in (True, False):
        raise _wrong_type(value, name, "True or False")
    return ["true" if value else "false"]


def _name_and_count(value: Any, name: str) -> list[str]:
    if not isinstance(value, (tuple, list)) or len(value) != 2:
        raise _wrong_type(value, name, "a pair of a name and a count")
    return [_checked(value[0], name, str), str(count_of(value[1], name))]


def texts_of(value: Any, name: str) -> list[str]:
    """Return one text or several as a list."""
    return [value] if isinstance(value, str) else [_checked(one, name, str) for one in _checked(value, name, Iterable)]


# How each type that options.cpp names is checked and written.
_WRITERS: dict[str, Callable[[Any, str], list[str]]] = {
    "bool": _flag,
    "float": lambda value, name: [_number(value, name)],
    "str": lambda value, name: [_checked(value, name, str)],
    "Literal": lambda value, name: [_checked(value, name, str)],
    "Count": lambda value, name: [str(count_of(value, name))],
    "Time": lambda value, name: [text_of(value, name)],
    "Texts": texts_of,
    "Settings": lambda value, name: [
        text for key, one in _checked(value, name, Mapping).items() for text in (key, text_of(one, key))],
    "tuple": _name_and_count,
}


def given(operation: str, options: Mapping[str, object]) -> dict[str, list[str]]:
    """Check the keywords of a call, and write their values for the extension module. None stands for the default."""
    writers = {name: _WRITERS[kind.partition("[")[0]] for name, kind, _, _ in _core.options[operation]}
    for name in options:
        if name not in writers:
            hint = "".join(f" Did you mean {close!r}?" for close in difflib.get_close_matches(name, writers, 1))
            raise TypeError(f"{operation}() has no option {name!r}.{hint or ' It has ' + ', '.join(writers) + '.'}")
    return {name: writers[name](value, name) for name, value in options.items() if value is not None}


def with_options(function: Function) -> Function:
    """Show the keywords of the function's `**options` in its signature and its help. The stubs are made from those."""
    rows = _core.options[function.__name__]
    signature = inspect.signature(function)
    own = [one for one in signature.parameters.values() if one.kind is not one.VAR_KEYWORD]
    keywords = [inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=ast.literal_eval(preset),
                                  annotation=kind + (" | None" if preset == "None" else ""))
                for name, kind, preset, _ in rows]
    setattr(function, "__signature__", signature.replace(parameters=own + keywords))
    lines = [f"{name}: {meaning}." for name, _, _, meaning in rows]
    function.__doc__ = "\n".join([inspect.cleandoc(function.__doc__ or ""), "", *lines])
    return function
