"""The way in: from corrections of Docs to the layout that can write them."""

from collections.abc import Iterable
from os import PathLike
from pathlib import Path

from finpuds.errors import input_error
from finpuds.formats.input_file import CONLL, InputFile
from finpuds.formats.inventory import Inventory
from finpuds.formats.layouts import open_layout
from finpuds.formats.records import DEFAULT_OPTIONS, Correction, ReadOptions
from finpuds.formats.writeback.corrections import Relabelling
from finpuds.runs.atomic import atomic


def relabel(
    path: str | PathLike[str],
    corrections: Iterable[Correction],
    out: str | PathLike[str],
    options: ReadOptions = DEFAULT_OPTIONS,
) -> None:
    """Write `path` to `out` in its own layout, where only the corrected labels differ."""
    path, out = Path(path), Path(out)
    # An audit has checked the file, and may have known labels that look like typos here.
    layout = open_layout(file := InputFile(path, options))
    if out.is_dir() or (out.exists() and out.samefile(path)) or path.resolve() in out.resolve().parents:
        raise input_error(
            out, None, "this is the input or a folder, and is never overwritten; choose another name"
        )
    suffixes = {out.suffix.lower(), path.suffix.lower()}
    if path.is_file() and len(suffixes) > 1 and suffixes - {*CONLL, ".txt"}:
        raise input_error(
            out, None, f"the corrected file keeps its format, so its name must end in {path.suffix}"
        )
    inventory = Inventory(file, list(layout.records()), check_typos=False)
    by_document: dict[int, list[Correction]] = {}
    for correction in corrections:
        if not 0 <= correction.document < len(inventory.records):
            problem = f"is for text {correction.document + 1:,} of {len(inventory.records):,}"
        elif inventory.has_entities != (correction.categories is None) or not (
            inventory.labels or inventory.has_entities
        ):
            problem = f"is for another kind of label than the file's {inventory.task}"
        else:
            by_document.setdefault(correction.document, []).append(correction)
            continue
        raise input_error(path, None, f"a correction {problem}; was it made for other data?")
    with atomic(out) as scratch:
        layout.write_back(
            [Relabelling(inventory.records[i], x, inventory) for i, x in by_document.items()], scratch
        )
