"""Writing Docs to any supported file."""

import logging
from collections.abc import Iterable, Iterator
from os import PathLike
from pathlib import Path

from spacy.tokens import Doc

from finpuds.formats.docbin import write_docbin
from finpuds.formats.input_file import DOCBIN, SUFFIXES
from finpuds.formats.provenance import invalid_tags, line_of, source
from finpuds.formats.tables.files import TABLES, suffix_among
from finpuds.formats.tables.writing import write_docs
from finpuds.formats.tokens.writing import LineWriter
from finpuds.runs.atomic import atomic

logger = logging.getLogger("finpuds")


def write(docs: Iterable[Doc], path: str | PathLike[str], *, report_losses: bool = False) -> int:
    """Write the Docs atomically, in the format that the extension names, and return their number.

    A format that can hold none of their labels is refused. With `report_losses`, a warning names what else
    it has no room for.
    """
    path, count = Path(path), 0
    suffix = suffix_among(path, SUFFIXES)
    invalid: list[str] = []
    lost: set[str] = set()

    def watched() -> Iterator[Doc]:
        nonlocal count
        for doc in docs:
            count += 1
            invalid.extend(f"{source(doc).file}, line {line_of(doc, x.start)}" for x in invalid_tags(doc))
            yield doc

    with atomic(path) as out:
        if suffix == DOCBIN:
            write_docbin(watched(), out)
        elif suffix in TABLES:
            write_docs(watched(), out, lost)
        else:
            LineWriter(watched(), out, lost).write()
    if invalid and suffix != DOCBIN:
        logger.warning(
            f"{path.name}: wrote {len(invalid):,} invalid tag sequences as conlleval reads them; "
            f"the first is at {invalid[0]}. Audit the original file to review them"
        )
    if lost and report_losses:
        logger.warning(f"{path.name} has no room for {', '.join(sorted(lost))}; a .spacy file keeps it all")
    return count
