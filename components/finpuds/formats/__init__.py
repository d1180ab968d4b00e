"""Files to Docs and back. This is the only package that knows a file format."""

from finpuds.formats import limits
from finpuds.formats.docbin import is_docbin, read_docbin, write_docbin
from finpuds.formats.input_file import SUFFIXES
from finpuds.formats.labels import label_key
from finpuds.formats.languages import BareLanguage, blank
from finpuds.formats.provenance import InvalidTags, Source, invalid_tags, line_of, set_column, source
from finpuds.formats.reading import Dataset, read
from finpuds.formats.records import DEFAULT_OPTIONS, Correction, Notice, ReadOptions
from finpuds.formats.tables.files import TABLES, read_rows, write_rows
from finpuds.formats.tables.writing import to_rows, write_beside
from finpuds.formats.text import read_text
from finpuds.formats.writeback.relabelling import relabel
from finpuds.formats.writing import write

__all__ = [
    "DEFAULT_OPTIONS",
    "SUFFIXES",
    "TABLES",
    "BareLanguage",
    "Correction",
    "Dataset",
    "InvalidTags",
    "Notice",
    "ReadOptions",
    "Source",
    "blank",
    "invalid_tags",
    "is_docbin",
    "label_key",
    "limits",
    "line_of",
    "read",
    "read_docbin",
    "read_rows",
    "read_text",
    "relabel",
    "set_column",
    "source",
    "to_rows",
    "write",
    "write_beside",
    "write_docbin",
    "write_rows",
]
