"""Progress bars and tables. Users' text is shown as it is, never as markup or control codes."""

import re
import sys
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any

from finpuds.runs.progress import Advance

_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f]")
_OVERALL = {"macro_f1": "macro-F1", "entity_f1": "entity F1 (exact match)", "token_f1": "token F1"}


@contextmanager
def show_progress(description: str, total: float | None) -> Iterator[Advance]:
    from tqdm import tqdm

    terminal = sys.stderr.isatty()
    layout = "{desc}: {percentage:3.0f}% {bar:20} {elapsed} so far, {remaining} left" + "\n" * (not terminal)
    with tqdm(
        desc=description,
        total=total,
        bar_format=layout if total else None,
        leave=False,
        smoothing=0,
        mininterval=0.2 if terminal else 15,
        maxinterval=60,
        delay=0 if terminal else 5,
        position=None if terminal else 0,
    ) as bar:
        yield bar.update


def printable(text: str) -> str:
    return _CONTROL.sub(" ", text)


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
            print(f"{_OVERALL.get(key, key.replace('_', ' ')):<24}{value:.3f}")
