"""The errors that the command shows as one message, with no traceback."""

from os import PathLike


class FinpudsError(ValueError):
    """A problem that the user can fix. The message gives the offending value and what to do."""


def input_error(path: str | PathLike[str], line: int | None, message: str) -> FinpudsError:
    """Return an error that points into a file; `line` counts from 1."""
    where = f"{path}" if line is None else f"{path}, line {line}"
    return FinpudsError(f"{where}: {message}")
