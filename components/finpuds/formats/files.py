"""Which reader a file gets."""

from dataclasses import replace
from pathlib import Path

from finpuds.errors import FinpudsError
from finpuds.formats import conll, conllu, limits
from finpuds.formats.conll import Conll, TokenFile
from finpuds.formats.delimited import Delimited
from finpuds.formats.labels import label_key
from finpuds.formats.one_hot import JOINED, OneHot, listed_columns
from finpuds.formats.plain import PlainFile
from finpuds.formats.records import ReadOptions
from finpuds.formats.rows import TableFile, expected_names
from finpuds.formats.tables import TABLES, Table, suffix_among

DOCBIN = ".spacy"
CONLL = (".conll", ".iob", ".iob2", ".bio", ".ner")
SUFFIXES = (*TABLES, *CONLL, ".conllu", DOCBIN, ".txt")

RecordFile = TableFile | TokenFile | PlainFile


def is_docbin(path: Path) -> bool:
    limits.check_file(path)
    return path.suffix.lower() == DOCBIN


def open_records(path: Path, columns: ReadOptions) -> RecordFile:
    """Go by the extension, and by the content where people use one extension for several formats."""
    limits.check_file(path)
    suffix = path.suffix.lower()
    expect = expected_names(columns)
    if suffix in TABLES and suffix != ".tsv":
        return _table_file(TABLES[suffix](path, expect), columns)
    try:
        lines = conll.sample(path)
    except FinpudsError:
        suffix_among(path, SUFFIXES)  # an unknown format is the likelier cause
        raise
    if suffix == ".conllu" or conllu.looks_universal(lines):
        return TokenFile.open(path, conllu.Conllu.sniff(path, columns))
    if suffix in CONLL or conll.looks_tagged(lines):
        return TokenFile.open(path, Conll.sniff(path, lines, columns))
    suffix_among(path, SUFFIXES)
    table = Delimited(path, expect)
    if suffix == ".tsv" or (table.header.known and len(table.header.names) > 1 and table.header.position < 5):
        return _table_file(table, columns)
    return PlainFile(path)


def _table_file(table: Table, columns: ReadOptions) -> TableFile:
    names = listed_columns(columns.label_column)
    if len(names) > 1:
        first = next((row for _, _, row in table), {})
        if label_key(columns.label_column) not in map(label_key, first):  # a name may have a comma in it
            return TableFile(OneHot(table, names), replace(columns, label_column=JOINED))
    return TableFile(table, columns)
