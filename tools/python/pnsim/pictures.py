"""Pictures of nets, graphs and machines."""

from __future__ import annotations

import os
from dataclasses import dataclass, field
from typing import Any

from .errors import bad_option
from .options import Path, given, with_options
from .output import Rendered, write_file


@dataclass(frozen=True)
class Picture:
    """The bytes of an image file, and notes on what it leaves out. A notebook shows SVG and PNG."""

    format: str
    content: bytes = field(repr=False)
    notes: list[str]
    _files_read: list[bytes] = field(default_factory=list, repr=False, compare=False)

    def save(self, file: Path) -> None:
        """Write it to a file, whose extension must be the format."""
        if os.path.splitext(file)[1].lower() != "." + self.format:
            raise bad_option("file", f"the picture is {self.format}", f"End the name in .{self.format}")
        write_file(file, self.content, self._files_read)

    def _repr_svg_(self) -> str | None:
        return self.content.decode() if self.format == "svg" else None

    def _repr_png_(self) -> bytes | None:
        return self.content if self.format == "png" else None


class Drawable(Rendered):
    """Something that has a picture."""

    @with_options
    def draw(self, format: str = "svg", **options: Any) -> Picture:
        """Draw it as "svg", "png", "pdf", "dot", "tikz" or "tex". To get a file, call `save` on the picture."""
        if not format.isalnum():
            raise bad_option("format", f"{format!r} is no format", 'For a file, write draw("png").save("net.png")')
        content, notes = self._render("picture", "format." + format, look=given("draw", options))
        return Picture(format.lower(), content, notes, self._files_read())
