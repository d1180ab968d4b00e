"""Writing Docs to any supported file."""

import logging
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING

from finpuds.formats.files import CONLL, DOCBIN, SUFFIXES
from finpuds.formats.provenance import invalid_tags, line_of, source
from finpuds.formats.tables import TABLES, suffix_among
from finpuds.runs.atomic import atomic

if TYPE_CHECKING:
    from spacy.tokens import Doc

logger = logging.getLogger("finpuds")


@dataclass
class _Tally:
    docs: int = 0
    invalid: int = 0
    first_invalid: str = ""

    def count(self, docs: Iterable["Doc"]) -> Iterator["Doc"]:
        for doc in docs:
            self.docs += 1
            for tags in invalid_tags(doc):
                self.invalid += 1
                self.first_invalid = (
                    self.first_invalid or f"{source(doc).file}, line {line_of(doc, tags.start)}"
                )
            yield doc


def write(docs: Iterable["Doc"], path: str | PathLike[str]) -> int:
    """Write the Docs atomically, in the format that the extension names, and return their number."""
    from finpuds.formats import docbin, line_writers, row_writers

    path = Path(path)
    suffix = suffix_among(path, SUFFIXES)
    tally = _Tally()
    docs = tally.count(docs)
    with atomic(path) as out:
        if suffix == DOCBIN:
            docbin.write_docbin(docs, out)
        elif suffix in TABLES:
            row_writers.write_docs(docs, out)
        elif suffix == ".txt":
            line_writers.write_txt(docs, out)
        else:
            line_writers.write_tokens(docs, out, universal=suffix not in CONLL)
    if tally.invalid and suffix != DOCBIN:
        logger.warning(
            f"{path.name}: wrote {tally.invalid:,} invalid tag sequences as conlleval reads them; "
            f"the first is at {tally.first_invalid}. Audit the original file to review them"
        )
    return tally.docs
