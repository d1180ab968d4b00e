"""Progress bars and tables. Users' text is shown as it is, never as markup or control codes."""

import logging
import re
import shutil
import sys
import textwrap
import time
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any

from finpuds.runs.progress import Advance

LOG_SECONDS = 15
WIDEST = 110
_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")  # and those that reorder text
MEASURE_NAMES = {"macro_f1": "macro-F1", "entity_f1": "entity F1 (exact match)", "token_f1": "token F1"}


@contextmanager
def show_progress(description: str, total: float | None) -> Iterator[Advance]:
    """Show a bar on a terminal, and in a log a line now and then."""
    from tqdm import tqdm

    layout = "{desc}: {percentage:3.0f}% {bar:20} {elapsed} so far, {remaining} left" if total else None
    if sys.stderr.isatty():
        with tqdm(desc=description, total=total, bar_format=layout, leave=False, smoothing=0) as bar:
            yield bar.update
        return
    done, began, shown = 0.0, time.monotonic(), 0.0

    def advance(amount: float) -> None:
        nonlocal done, shown
        done += amount
        if (elapsed := time.monotonic() - began) - shown > LOG_SECONDS:
            shown = elapsed
            print(
                tqdm.format_meter(done, total, elapsed, prefix=description, bar_format=layout),
                file=sys.stderr,
            )

    yield advance


def printable(text: str) -> str:
    return _CONTROL.sub(" ", text)


def escaped(message: str) -> str:
    """Spell out the control codes in a message that may quote a file. Line breaks stay."""
    return _CONTROL.sub(lambda found: found[0] if found[0] == "\n" else ascii(found[0])[1:-1], message)


class EscapingFormatter(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        return escaped(super().format(record))


def print_paragraph(text: str, indent: str = "") -> None:
    width = min(shutil.get_terminal_size((WIDEST, 0)).columns, WIDEST)
    wrapper = textwrap.TextWrapper(width, indent, indent, break_long_words=False, break_on_hyphens=False)
    print(wrapper.fill(printable(text)))


def print_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Print aligned columns: numbers to the right, with three decimals for fractions."""
    cells = [list(header)] + [
        [f"{x:.3f}" if isinstance(x, float) else printable(str(x)) for x in r] for r in rows
    ]
    columns = list(zip(*cells, strict=True))
    widths = [max(map(len, column)) for column in columns]
    numeric = [all(re.fullmatch(r"[-+\d.,%]*", cell) for cell in column[1:]) for column in columns]
    for row in cells:
        padded = ((str.rjust if n else str.ljust)(c, w) for c, w, n in zip(row, widths, numeric, strict=True))
        print("  ".join(padded).rstrip())


def print_scores(scores: Mapping[str, Any]) -> None:
    measures = ["precision", "recall", "f1", "support"]
    rows = [[label, *(own[name] for name in measures)] for label, own in scores["per_class"].items()]
    print_table(["", "precision", "recall", "F1", "given"], rows)
    for key, value in scores.items():
        if isinstance(value, float):
            print(f"{MEASURE_NAMES.get(key, key.replace('_', ' ')):<24}{value:.3f}")
