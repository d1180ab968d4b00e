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
from finpuds.tasks import Categories, Entities


def relabel(
    path: str | PathLike[str],
    corrections: Iterable[Correction],
    out: str | PathLike[str],
    options: ReadOptions = DEFAULT_OPTIONS,
) -> None:
    """Write `path` to `out` in its own layout, where only the corrected labels differ."""
    path, out = Path(path), Path(out)
    if out.is_dir() or (out.exists() and out.samefile(path)) or path.resolve() in out.resolve().parents:
        raise input_error(
            out, None, "this is a folder or the input, which is never overwritten; name another"
        )
    suffixes = {out.suffix.lower(), path.suffix.lower()}
    if path.is_file() and len(suffixes) > 1 and suffixes - {*CONLL, ".txt"}:
        raise input_error(out, None, f"the corrected file keeps its format, so it must end in {path.suffix}")
    layout = open_layout(file := InputFile(path, options))
    inventory = Inventory(file, list(layout.records()))
    by_document: dict[int, list[Correction]] = {}
    for correction in corrections:
        kind = Entities if correction.categories is None else Categories
        if not 0 <= correction.document < len(inventory.records) or kind.name != inventory.task:
            problem = (
                f"a correction is for the {kind.name} of text {correction.document + 1:,}, which it lacks"
            )
            raise file.error(f"{problem}; was it made for other data?")
        by_document.setdefault(correction.document, []).append(correction)
    edits = [Relabelling(inventory.records[index], own, inventory) for index, own in by_document.items()]
    with atomic(out) as scratch:
        layout.write_back(edits, scratch)
