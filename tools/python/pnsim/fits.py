"""Distributions and queues that were fitted to data."""

import os

from . import fields
from .frames import Frame, frame_of
from .net import Net, parse
from .options import Path
from .output import write_file
from .records import columns_of, leaves_of
from .reports import Report, table_and_image


class _Fit(Report):
    _FORMS = {**Report._FORMS, ".svg": "chart"}

    def _repr_html_(self) -> str | None:
        return None if self._handle is None else table_and_image(self, self._render("chart")[0], "The data and the fit")


class DurationFit(_Fit, fields.DurationFit):
    """The distributions that were fitted to one column, the best first. `expression` is the delay to use."""

    def to_frame(self) -> Frame:
        """Return a row for each distribution."""
        return frame_of(map(columns_of, self.fits))


class LogFit(_Fit, fields.LogFit):
    """A queue that was fitted to its log, with the figures of both side by side."""

    @property
    def net(self) -> Net:
        """The model, with the transitions `arrive` and `serve`. Each use gives a new net."""
        net = parse(self.net_text, "fitted.pn")
        net._other_files = tuple(self._files)
        return net

    def to_frame(self) -> Frame:
        """Return a row for each figure, with the columns `observed` and `model` and their half-widths."""
        observed, model = dict(leaves_of(self.observed)), dict(leaves_of(self.model))
        return frame_of([columns_of({"observed": observed[name], "model": model.get(name)}) for name in observed],
                        index=list(observed))

    def save(self, file: Path) -> None:
        """Write the report as .json or .txt, its charts as .svg, or the model with its comments as .pn."""
        if os.path.splitext(file)[1].lower() == ".pn":
            write_file(file, self.net_text.encode(), self._files)
        else:
            super().save(file)
