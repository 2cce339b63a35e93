"""The exceptions, and the names by which messages call the options."""

import os
import re
from typing import Any

# Any other option of the library, such as RunOptions::until, is a keyword with the name of its member.
_SPELLINGS = {
    "TableOptions::most_rows": "table(most_rows=None)",
    "SweepPlan::labels": "labels",
    "apply_file()": "apply()",
    "as_csv()": "to_frame()",
    "as_json()": "to_json()",
    "factorial_plan()": "factorial",
    "latin_hypercube()": "latin",
}
_OPTION = re.compile(r"`(\w+::\w+|\w+\(\))`")


def spelled(message: str) -> str:
    """Return a text of the library with Python's names for its options."""
    return _OPTION.sub(lambda name: f"`{_SPELLINGS.get(name[1], name[1].rpartition(':')[2])}`", message)


class Error(Exception):
    """A bad model, file or option. Its text reads "file:line: cause. Hint."

    Branch on `code`, since the wording may change. It is "bad_option", "needs_simulation", "too_many_tokens",
    "limit_reached" or "general". `subject` is the option or the node that the code is about.
    """

    file: str | None = None
    line: int | None = None
    column: int | None = None
    cause: str = ""
    hint: str = ""
    code: str = "general"
    subject: str = ""


class Interrupted(KeyboardInterrupt):
    """Ctrl-C ended an analysis. `results` has what it had found by then."""

    results: Any = None


def error_from(message: bytes, source: bytes, line: int, column: int, cause: bytes, hint: bytes, code: str,
               subject: bytes) -> Error:
    """Make the exception for an error of the library. The extension module calls this."""
    def text(raw: bytes) -> str:
        return spelled(raw.decode(errors="replace"))

    error = Error(text(message))
    if source and not source.endswith(b"`"):
        error.file = os.fsdecode(source)
    error.line, error.column = line or None, column or None
    error.cause, error.hint, error.code = text(cause), text(hint), code
    error.subject = text(subject).rpartition("::")[2]
    return error


def bad_option(name: str, cause: str, hint: str) -> Error:
    """Make the exception for a value that is refused before it reaches the library."""
    error = Error(f"`{name}`: {cause}. {hint}.")
    error.cause, error.hint, error.code, error.subject = cause, hint, "bad_option", name
    return error
