"""What nets, machines and reports share: the library writes them in several forms, and they can be saved."""

import os
import sys
import textwrap
from collections.abc import Iterable, Mapping

from . import _core
from .errors import bad_option, spelled
from .options import Path, count_of


def write_file(file: Path, content: bytes, files_read: Iterable[bytes]) -> None:
    """Write the file, unless the model came from it."""
    if os.path.exists(file) and any(os.path.exists(read) and os.path.samefile(file, read) for read in files_read):
        raise bad_option("file", f"it would overwrite '{os.fspath(file)}', which the model was read from",
                         "Choose another name")
    with open(file, "wb") as stream:
        stream.write(content)


def with_notes(table: str, notes: Iterable[str]) -> str:
    """Return a table with its notes below it."""
    lines = (textwrap.fill(f"note: {note}", 100, subsequent_indent=6 * " ", break_on_hyphens=False) for note in notes)
    return "\n".join([table.rstrip(), *lines])


class Rendered:
    """Something that the library can write as a table, as JSON and perhaps in other forms."""

    def _answer(self) -> _core.Answer:
        raise NotImplementedError

    def _files_read(self) -> list[bytes]:
        raise NotImplementedError

    def _render(self, form: str, file: Path = "", most_rows: int = 40,
                look: Mapping[str, list[str]] | None = None) -> tuple[bytes, list[str]]:
        content, notes = self._answer().render(form, os.fsencode(file), most_rows, dict(look or {}))
        return content, [spelled(note) for note in notes]

    def _text(self, form: str, most_rows: int = 40) -> str:
        return spelled(self._render(form, most_rows=most_rows)[0].decode(errors="replace"))

    def table(self, most_rows: int | None = 40) -> str:
        """Return the table that the command line prints. With None for `most_rows`, it has every row."""
        every_row = 2 * sys.maxsize + 1
        return self._text("table", every_row if most_rows is None else count_of(most_rows, "most_rows"))
