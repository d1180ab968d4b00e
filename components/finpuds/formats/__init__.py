"""Files to Docs and back. This is the only package that knows a file format."""

from finpuds.formats import limits
from finpuds.formats.docbin import read_docbin, write_docbin
from finpuds.formats.files import SUFFIXES
from finpuds.formats.labels import label_key
from finpuds.formats.languages import BareLanguage, blank
from finpuds.formats.provenance import InvalidTags, Source, invalid_tags, line_of, source
from finpuds.formats.reading import Dataset, read
from finpuds.formats.records import DEFAULT_OPTIONS, Correction, ReadOptions
from finpuds.formats.relabelling import relabel
from finpuds.formats.tables import TABLES, read_rows, write_rows
from finpuds.formats.text import read_text
from finpuds.formats.writing import write

__all__ = [
    "DEFAULT_OPTIONS",
    "SUFFIXES",
    "TABLES",
    "BareLanguage",
    "Correction",
    "Dataset",
    "InvalidTags",
    "ReadOptions",
    "Source",
    "blank",
    "invalid_tags",
    "label_key",
    "limits",
    "line_of",
    "read",
    "read_docbin",
    "read_rows",
    "read_text",
    "relabel",
    "source",
    "write",
    "write_docbin",
    "write_rows",
]
