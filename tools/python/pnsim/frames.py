"""Makes tables of pandas, which is imported only when one is asked for."""

import importlib
import io
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from pandas import DataFrame as Frame
else:
    Frame = Any

__all__ = ["Frame", "frame_from_csv", "frame_of"]


def _pandas() -> Any:
    try:
        return importlib.import_module("pandas")
    except ImportError as missing:
        raise ImportError("to_frame() needs pandas. Install it, or use to_dict().", name="pandas") from missing


def frame_of(rows: Iterable[object], **layout: object) -> Frame:
    """Return a DataFrame of the rows. `layout` may give its `index` and `columns`."""
    return _pandas().DataFrame(rows, **layout)


def frame_from_csv(text: str, text_columns: Iterable[str] = ()) -> Frame:
    """Read a CSV file of the library, with every digit. Only an empty cell is missing: a place may be called NA."""
    return _pandas().read_csv(io.StringIO(text), float_precision="round_trip", keep_default_na=False, na_values=[""],
                              dtype=dict.fromkeys(text_columns, str))
