"""Waits for the library's long work, tells its progress, and keeps what it had found at Ctrl-C."""

from collections.abc import Callable
from typing import Any, NamedTuple, TypeAlias, TypeVar

from . import _core
from .errors import Interrupted
from .reports import Report

Found = TypeVar("Found", bound=Report)


class Progress(NamedTuple):
    """How far an analysis has got. A `progress` function gets one up to 20 times a second, on the calling thread."""

    stage: str
    #: The firings so far, or the states that a search has found.
    done: int
    #: The fraction of the work that is done, if that can be told.
    share: float | None


OnProgress: TypeAlias = Callable[[Progress], object]


def report_of(kind: type[Found], work: Callable[[Any], _core.Answer], files_read: Callable[[], list[bytes]],
              progress: OnProgress | None) -> Found:
    """Call `work` with a listener to its progress, and wrap its answer in a report of that kind."""
    def tell(news: tuple[str, int, float | None]) -> None:
        if progress is not None:
            progress(Progress(*news))

    if progress is not None and not callable(progress):
        raise TypeError(f"`progress` must be a function, such as print, not {type(progress).__name__}")
    try:
        return kind(work(None if progress is None else tell), files_read())
    except KeyboardInterrupt as interrupt:
        if not hasattr(interrupt, "_pnsim_answer"):
            raise
        ended = Interrupted()
        ended.results = kind(getattr(interrupt, "_pnsim_answer"), files_read())
        raise ended from None
