"""Progress of long work. The library only announces it; the command decides how it is shown."""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from contextvars import ContextVar

Advance = Callable[[float], object]
Display = Callable[[str, float | None], AbstractContextManager[Advance]]

display: ContextVar[Display | None] = ContextVar("display", default=None)


@contextmanager
def progress(description: str, total: float | None) -> Iterator[Advance]:
    """Yield a function to call with each amount of finished work."""
    show = display.get()
    if show is None:
        yield lambda amount: None
    else:
        with show(description, total) as advance:
            yield advance
