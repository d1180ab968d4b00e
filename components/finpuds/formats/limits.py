"""The largest input that finpuds takes. Anything larger is refused before work on it starts."""

from pathlib import Path

from finpuds.errors import input_error

FILE_BYTES = 200_000_000  # a file is held in memory
FILE_LINES = 10_000_000  # with a word on each, converting takes about 1 kB for a line
UNPACKED_BYTES = 2_000_000_000  # of an xlsx, a Parquet file or a DocBin
DOCUMENT_WORDS = 5_000_000
WORD_CHARACTERS = 20_000
LABELS = 5_000
TRAINING_WORDS = 10_000_000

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
    check(path.stat().st_size, FILE_BYTES, "bytes in one file", path)


def check_unpacked(size: int, path: Path) -> None:
    check(size, UNPACKED_BYTES, "bytes when unpacked", path)
