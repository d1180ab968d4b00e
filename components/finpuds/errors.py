"""The errors that the command shows as one message, with no traceback."""

import errno
from collections.abc import Iterator
from contextlib import contextmanager
from os import PathLike

NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)


class FinpudsError(ValueError):
    """A problem that the user can fix. The message gives the offending value and what to do."""


def input_error(path: str | PathLike[str], line: int | None, message: str) -> FinpudsError:
    """Return an error that points into a file; `line` counts from 1."""
    where = f"{path}" if line is None else f"{path}, line {line}"
    return FinpudsError(f"{where}: {message}")


class DiskFullError(OSError):
    """A write that found no room. `filename` is what was being written."""


@contextmanager
def writing_to(path: str | PathLike[str]) -> Iterator[None]:
    """Blame a full disk on `path`. Python names no file for a failed write, and the source for a failed copy."""
    try:
        yield
    except OSError as error:
        if error.errno not in NO_ROOM or isinstance(error, DiskFullError):
            raise
        raise DiskFullError(error.errno, error.strerror, str(path)) from None
