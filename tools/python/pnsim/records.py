"""Gives the JSON of a result attributes. A class's annotations say what each of its keys is turned into."""

import functools
import keyword
import math
import types
import typing
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any, TypeVar

from . import _core
from .frames import Frame, frame_of

Item = TypeVar("Item")


def attribute_for(key: str) -> str:
    """Return the name of the attribute that has a key's value: `from` is a keyword, so it becomes `from_`."""
    return key + "_" if keyword.iskeyword(key) else key


class Record:
    """An object of the JSON report, whose keys are attributes. One that does not apply is None."""

    _data: dict[str, Any]

    def __init__(self, data: dict[str, Any]) -> None:
        self._data = data

    @classmethod
    @functools.cache
    def _types(cls) -> dict[str, Any]:
        return {name: hint for name, hint in typing.get_type_hints(cls).items() if not name.startswith("_")}

    def _read(self, name: str) -> Any:
        key = name.removesuffix("_")
        if name.startswith("_") or (name not in self._types() and key not in self._data):
            known = "" if name.startswith("_") else f". It has {', '.join(self._names())}"
            raise AttributeError(f"{type(self).__name__} has no attribute {name!r}{known}")
        # Python looks here first from now on, so each value is converted once, and only if it is wanted.
        self.__dict__[name] = _converted(self._data.get(key), self._types().get(name, Any))
        return self.__dict__[name]

    if not TYPE_CHECKING:  # A type checker that saw this would accept any misspelt attribute.
        __getattr__ = _read

    def _names(self) -> list[str]:
        return list(dict.fromkeys([*map(attribute_for, self._data), *self._types()]))

    def __dir__(self) -> list[str]:
        return sorted({*super().__dir__(), *self._names()})

    def __eq__(self, other: object) -> bool:
        return isinstance(other, type(self)) and self._data == other._data

    def __repr__(self) -> str:
        shown = (f"{name}={_brief(getattr(self, name))}" for name in map(attribute_for, self._data))
        return f"{type(self).__name__}({', '.join(shown)})"

    def to_dict(self) -> dict[str, Any]:
        """Return it as the plain dictionaries and lists of its JSON."""
        return self._data


class Estimate(Record):
    """A figure with the half-width of its confidence interval, or with its numerical error after `solve`.

    `value` is NaN if there is none, as for an unstable queue. `half_width` is None if the data are too few for an
    interval. If `never_seen` is set, the event never happened and `half_width` is an upper bound. `exact` and
    `disagrees` come from `run(check=True)`.
    """

    value: float
    half_width: float | None
    never_seen: bool
    exact: float | None
    disagrees: bool

    def __float__(self) -> float:
        return self.value

    def __bool__(self) -> bool:
        raise TypeError("An Estimate is neither true nor false. Test its `value`, or whether it `is None`.")

    def __format__(self, specification: str) -> str:
        return format(self.value, specification) if specification else str(self)

    def __repr__(self) -> str:
        return _core.estimate_as_text(self.value, self.half_width, self.never_seen)


class Durations(Record):
    """A set of durations, such as waits. It has only its mean unless tokens were followed one by one."""

    mean: Estimate
    sd: float | None
    p50: Estimate | None
    p90: Estimate | None
    p95: Estimate | None
    p99: Estimate | None


class Named(dict[str, Item]):
    """A dictionary by name. `places.queue` is short for `places["queue"]`, unless dictionaries have such a method."""

    def __missing__(self, name: str) -> Item:
        raise KeyError(f"{name!r} is not among {_brief(list(self), most=20)}")

    def __getattr__(self, name: str) -> Item:
        try:
            return self[name]
        except KeyError as missing:
            raise AttributeError(*missing.args) from None

    def __dir__(self) -> list[str]:
        return [*super().__dir__(), *filter(str.isidentifier, self)]

    def to_frame(self) -> Frame:
        """Return a row for each name. A figure has two columns, such as "wait.mean" and "wait.mean ±"."""
        return frame_of([columns_of(item) for item in self.values()], index=list(self))


def leaves_of(value: object, path: str = "") -> Iterator[tuple[str, object]]:
    """Yield each estimate, number and text inside the value, with its dotted path. Lists are left out."""
    if isinstance(value, Record) and not isinstance(value, Estimate):
        value = {key: getattr(value, attribute_for(key)) for key in value.to_dict()}
    if isinstance(value, dict):
        for key, inner in value.items():
            yield from leaves_of(inner, f"{path}.{key}" if path else key)
    elif not isinstance(value, list):
        yield path, value


def columns_of(item: object) -> dict[str, object]:
    """Return the cells of an item's row in a wide table."""
    cells: dict[str, object] = {}
    for path, leaf in leaves_of(item):
        if isinstance(leaf, Estimate):
            cells[path or "value"] = leaf.value
            cells[f"{path} ±" if path else "half_width"] = math.nan if leaf.half_width is None else leaf.half_width
        else:
            cells[path or "value"] = leaf
    return cells


def _brief(value: object, most: int = 6) -> str:
    if isinstance(value, list) and len(value) > most:
        return f"{repr(value[:most])[:-1]}, ...]"
    return repr(value)


def _converted(value: Any, hint: Any) -> Any:
    origin, arguments = typing.get_origin(hint), typing.get_args(hint)
    if origin in (types.UnionType, typing.Union):
        return None if value is None else _converted(value, arguments[0])
    if origin is list:
        return [_converted(item, arguments[0]) for item in value or ()]
    if origin is Named:
        return Named({name: _converted(item, arguments[0]) for name, item in (value or {}).items()})
    if hint is Any:
        return _by_shape(value)
    if issubclass(hint, Record):
        return hint(value or {})
    # JSON has null for a number that is not finite, and leaves out some flags that are not set.
    return {float: math.nan, bool: False}.get(hint) if value is None else value


def _by_shape(value: Any) -> Any:
    """Convert a value that no annotation describes."""
    if isinstance(value, list):
        return [_by_shape(item) for item in value]
    if not isinstance(value, dict):
        return value
    if isinstance(value.get("value"), float) and "half_width" in value:
        return Estimate(value)
    return Named({name: _by_shape(item) for name, item in value.items()})
