"""Files to Docs and back. This is the only package that knows a file format."""

from finpuds.formats import limits
from finpuds.formats.files import SUFFIXES
from finpuds.formats.labels import label_key
from finpuds.formats.provenance import InvalidTags, Source, invalid_tags, line_of, sentence_bounds, source
from finpuds.formats.reading import Dataset, read
from finpuds.formats.records import Columns, Correction
from finpuds.formats.relabelling import relabel
from finpuds.formats.tables import read_rows, write_rows
from finpuds.formats.text import read_text
from finpuds.formats.writing import write

__all__ = [
    "SUFFIXES",
    "Columns",
    "Correction",
    "Dataset",
    "InvalidTags",
    "Source",
    "invalid_tags",
    "label_key",
    "limits",
    "line_of",
    "read",
    "read_rows",
    "read_text",
    "relabel",
    "sentence_bounds",
    "source",
    "write",
    "write_rows",
]
