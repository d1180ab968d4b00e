"""The largest input that finpuds takes. Anything larger is refused before work on it starts."""

from pathlib import Path

from finpuds.errors import input_error

FILE_BYTES = 4 * 1024**3  # after unpacking, for xlsx, Parquet and DocBin
LINE_CHARACTERS = 100_000_000
DOCUMENT_WORDS = 5_000_000
WORD_CHARACTERS = 20_000
LABELS = 5_000
TRAINING_WORDS = 10_000_000  # training holds the data in memory

# Excel's own limits.
SHEET_ROWS = 1_048_576
SHEET_CELL_CHARACTERS = 32_767


def check(amount: int, limit: int, unit: str, path: Path, line: int | None = None) -> None:
    """Refuse `amount` if it is past `limit`; `unit` completes "more than 5,000 ..."."""
    if amount > limit:
        raise input_error(path, line, f"more than {limit:,} {unit}, which is the limit")


def check_file(path: Path) -> None:
    """Refuse a path that is not a file of a size that we take."""
    if not path.is_file():
        raise input_error(path, None, "this is a folder; name a file" if path.is_dir() else "no such file")
    check_size(path.stat().st_size, path)


def check_size(size: int, path: Path) -> None:
    check(size, FILE_BYTES, "bytes in one file", path)
