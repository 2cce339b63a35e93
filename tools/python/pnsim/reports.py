"""What the analyses return. The attributes are the keys of the command line's JSON."""

import base64
import decimal
import functools
import html
import json
import math
import os
import warnings
from collections.abc import Iterator
from typing import Any, Literal

from . import _core, fields
from .errors import Error, bad_option
from .frames import Frame, frame_from_csv, frame_of
from .options import Path
from .output import Rendered, with_notes, write_file
from .pictures import Drawable
from .records import Estimate, Named, Record, columns_of, leaves_of


class Report(Rendered, Record):
    """The answer of one operation. It is turned into Python's objects only when an attribute is first read."""

    notes: list[str]

    # The form that `save` writes for each extension.
    _FORMS = {".json": "json", ".txt": "table"}
    _PICKLED_FORMS: tuple[str, ...] = ("json", "table")

    def __init__(self, answer: _core.Answer, files_read: list[bytes]) -> None:
        self._handle: _core.Answer | None = answer
        self._files = files_read
        self._pickled_texts: dict[str, str] = {}

    def _answer(self) -> _core.Answer:
        if self._handle is None:
            raise Error("A report that was pickled keeps its figures, but not its net, so it has no page or picture.")
        return self._handle

    def _files_read(self) -> list[bytes]:
        return self._files

    def _text(self, form: str, most_rows: int = 40) -> str:
        return self._pickled_texts[form] if form in self._pickled_texts else super()._text(form, most_rows)

    @functools.cached_property
    def _data(self) -> dict[str, Any]:  # type: ignore[override]
        # Python refuses to read an integer of thousands of digits from text, and a count of states may be one.
        data: dict[str, Any] = json.loads(self.to_json(), parse_int=lambda digits: int(decimal.Decimal(digits)))
        return data

    def __getstate__(self) -> dict[str, object]:
        texts = {form: self._text(form) for form in self._PICKLED_FORMS}
        return {"_handle": None, "_files": self._files, "_pickled_texts": texts}

    def __repr__(self) -> str:
        return with_notes(self.table(), self.notes)

    def to_json(self) -> str:
        """Return what the command line prints with --json."""
        return self._text("json")

    def save(self, file: Path) -> None:
        """Write it as .json or .txt. Results and sweeps also have a page (.html), a chart (.svg) and .csv."""
        form = self._FORMS.get(os.path.splitext(file)[1].lower())
        if form is None:
            raise bad_option("file", "the name does not say what to write", f"End it in {', '.join(self._FORMS)}")
        write_file(file, self._text(form, 200 if form == "page" else 40).encode(), self._files)


def table_and_image(report: Report, svg: bytes, description: str) -> str:
    """Return HTML for a notebook. As an image, the SVG cannot clash with others over the names of its parts."""
    return (f"<pre>{html.escape(repr(report))}</pre>"
            f'<img alt="{description}" src="data:image/svg+xml;base64,{base64.b64encode(svg).decode()}">')


class Findings(Report):
    """A report whose keys depend on what was asked. A verdict is True, False, or None if it is not known."""

    def __getattr__(self, name: str) -> Any:
        return self._read(name)

    def to_frame(self) -> Frame:
        """Return a row for each verdict and number, with the columns `figure` and `value`."""
        return frame_of(columns_of(self).items(), columns=["figure", "value"], dtype=object)


class _WithPage(Report):
    _FORMS = {**Report._FORMS, ".html": "page", ".svg": "chart", ".csv": "csv"}

    def to_html(self) -> str:
        """Return the page that the command line writes with --html."""
        return self._text("page", 200)

    def _repr_html_(self) -> str | None:
        if self._handle is None:
            return None
        # In a frame of its own, the page's style and script cannot reach the notebook.
        return (f'<iframe sandbox="allow-scripts" title="pnsim report" srcdoc="{html.escape(self.to_html())}" '
                'style="width: 100%; height: 40em; border: 0; resize: vertical"></iframe>')


_LONG_COLUMNS = ["kind", "name", "figure", "value", "half_width"]


def _figures_in(results: Any) -> Iterator[tuple[str, str, str, float, float]]:
    """Yield the rows of the long table, for a run, one of its intervals or a point of a sweep."""
    kinds = {"flows": "flow", "places": "place", "transitions": "transition", "measures": "measure"}
    no_figures = {"provenance", "seed", "machine_seconds", "parameters", "baseline", "from", "to"}
    parts = [(kind, name, item) for key, kind in kinds.items() for name, item in getattr(results, key).items()]
    whole = {key: getattr(results, key) for key in results.to_dict() if key not in kinds and key not in no_figures}
    for kind, name, item in [*parts, ("net", getattr(results, "net", ""), whole)]:
        for figure, leaf in leaves_of(item):
            if isinstance(leaf, Estimate):
                half_width = math.nan if leaf.half_width is None else leaf.half_width
                yield kind, name, figure or "value", leaf.value, half_width
            elif isinstance(leaf, (int, float)) and not isinstance(leaf, bool):
                yield kind, name, figure, leaf, math.nan


class Results(_WithPage, fields.Results):
    """The figures of `run` or `solve`."""

    _PICKLED_FORMS = ("json", "table", "csv", "goals")

    @property
    def goals(self) -> list[str]:
        """For each of the goals that were given, in their order: "met", "missed" or "undecided"."""
        return self._text("goals").split()

    def to_frame(self, by_interval: bool = False) -> Frame:
        """Return a row for each figure: `kind`, `name`, `figure`, `value` and `half_width`.

        With `by_interval`, each interval of `every` has such rows, which begin with `from` and `to`.
        """
        if not by_interval:
            return frame_of(_figures_in(self), columns=_LONG_COLUMNS)
        if not self.intervals:
            raise bad_option("by_interval", "these results have no intervals", "Give `until` and `every`")
        rows = ((one.from_, one.to, *row) for one in self.intervals for row in _figures_in(one))
        return frame_of(rows, columns=["from", "to", *_LONG_COLUMNS])


class SweepPoint(fields.SweepPoint):
    """The figures at one point of a sweep."""

    parameters: Named[Any]
    baseline: Named[Any] | None
    differences: Named[Estimate]
    standing: str | None


class SweepResults(_WithPage, Findings):
    """The points of a sweep. `chosen` has the parameters of the one that was searched for, or is None.

    `tied` has those of the points that cannot be told from the best.
    """

    _PICKLED_FORMS = ("json", "table", "csv")

    points: list[SweepPoint]
    chosen: Named[Any] | None
    tied: list[Named[Any]]
    objective: fields.Objective | None
    partial: bool

    def to_frame(self, long: bool = False) -> Frame:
        """Return a row for each point, with its factors, its outcome, and the main figures and their half-widths.

        With `long`, each point has a row for every one of its figures, as in `Results.to_frame`.
        """
        factors = list(self.points[0].parameters) if self.points else []
        if long:
            rows = ((*one.parameters.values(), one.outcome, *row) for one in self.points for row in _figures_in(one))
            return frame_of(rows, columns=[*factors, "outcome", *_LONG_COLUMNS])
        frame = frame_from_csv(self._text("csv"), ["pnsim version", "model hash"])
        # The file guards some texts against spreadsheets, so the factors are taken from the points.
        frame.columns = [*factors, *frame.columns[len(factors):]]
        for factor in factors:
            frame[factor] = [point.parameters[factor] for point in self.points]
        return frame


class Reachability(Findings, Drawable):
    """What `reach` found. The graph is not kept, so `draw` and `to_frame` search again."""

    def to_frame(self, of: Literal["states", "edges", "verdicts"] = "states") -> Frame:
        """Return a row for each state with its marking, for each edge, or for each verdict and count."""
        if of not in ("states", "edges", "verdicts"):
            raise bad_option("of", f"there is no table of {of!r}", "Give states, edges or verdicts")
        if of == "verdicts":
            return super().to_frame()
        most_states = 10_000_000
        if self.states > most_states:
            raise bad_option("of", f"a table takes at most {most_states:,} states", "Give `reach()` a `most_states`")
        if not self.complete:
            warnings.warn(f"The search is not complete, so the table has only some of the {of}.", stacklevel=2)
        return frame_from_csv(self._text(of), ["transition"])

    def _repr_html_(self) -> str | None:
        most_states_to_read = 100
        # An unbounded net is drawn as its coverability graph, which is usually small.
        if self._handle is None or (self.states > most_states_to_read and self.stopped_by != "unbounded"):
            return None
        return table_and_image(self, self.draw().content, "The graph of the markings")


class PropertyAnswers(Findings):
    """The `answers` to a formula file, in the order of its `ids`. One that is still open is None."""

    def to_frame(self) -> Frame:
        """Return a row for each formula: `id` and `answer`."""
        return frame_of(zip(self.ids, self.answers), columns=["id", "answer"], dtype=object)


class Comparison(Findings):
    """It is true if the relation between two machines holds. Otherwise `word` is a shortest counterexample."""

    word: list[str] | None

    def __bool__(self) -> bool:
        return any(self._data.get(relation) for relation in ("equivalent", "includes", "covers"))
