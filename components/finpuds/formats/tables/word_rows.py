"""A table with a word in each row. Sentences are told apart by a column of ids, or by empty rows."""

import re
from collections.abc import Iterator
from itertools import groupby
from pathlib import Path
from typing import Any

from finpuds.errors import input_error
from finpuds.formats.input_file import DOCBIN, InputFile
from finpuds.formats.labels import is_number, label_key
from finpuds.formats.layout import FileLayout
from finpuds.formats.records import Record, Row, TaggedSentence
from finpuds.formats.tables.columns import TEXT, TOKENS, WORD, find
from finpuds.formats.tables.values import cell_text, is_empty, plain
from finpuds.formats.tag_styles import MISSING, are_tags, tag_column
from finpuds.formats.writeback.corrections import Relabelling

_SENTENCE_ID = re.compile(
    r"id|(sent(ence)?|sætning|doc(ument)?|text)[\W_]*(id|idx|index|n[or]|num(ber)?|\W?)"
)


def _columns(file: InputFile) -> tuple[str, str, list[str]]:
    """Return the columns of words and tags, with "" for one that is not found, and those of sentence ids."""
    fields, options = file.table.fields, file.options
    values = {key: [cell_text(row.get(key)).strip() for row in file.table.head] for key in fields}
    # A tag has no spaces, unlike the tags of a whole sentence.
    best = tag_column([[x if " " not in x else "-" * 2 for x in column] for column in values.values()])
    tags = (
        find(fields, options.label_column) if options.label_column else [] if best is None else [fields[best]]
    )
    tags = [
        key for key in tags or fields[-1:] if file.table.headerless or label_key(key) not in (*TEXT, *WORD)
    ]
    tag = next((key for key in tags if are_tags(values[key]) or options.tag_names), "")
    first = fields[:1] if file.table.headerless and fields[2:] and not is_empty(values[fields[0]][:1]) else []
    named = [key for key in fields if _SENTENCE_ID.fullmatch(label_key(key)) or key in first]
    ids = [
        key
        for key in named
        if key != tag and len(list(groupby(filter(None, values[key])))) < 0.7 * len(values[key])
    ]
    others = [key for key in fields if key not in (tag, *ids) and not all(map(is_number, values[key]))]
    names = [options.text_column] if options.text_column else [*WORD, *TOKENS, *TEXT]
    words = [key for key in find(fields, *names) if key not in ids] or ([] if options.text_column else others)
    is_words = words and 2 * sum(" " in x or x[:2] in ("['", '["') for x in values[words[0]]) < len(
        file.table.head
    )
    return words[0] if is_words else "", tag, ids


class WordRows(FileLayout):
    title = "a word per row"

    @classmethod
    def recognises(cls, file: InputFile) -> bool:
        if file.path.is_dir() or file.suffix == DOCBIN or not (file.table.fields[1:] and file.table.head[1:]):
            return False
        word, tag, ids = _columns(file)
        if file.options.tag_names and label_key(word) not in WORD:
            return False
        is_conll = bool(file.sample) and getattr(file.table, "delimiter", "") == "\t" and not ids
        return bool(word and tag) and not is_conll

    def records(self) -> Iterator[Record]:
        word, tag, ids = _columns(self.file)
        if not (word and tag):
            raise input_error(
                self.path, None, "name its words and tags with --text-column and --label-column"
            )
        others = [key for key in self.file.table.fields if key not in (word, tag, *ids)]
        records: list[Record] = []
        previous, current = -1, dict[str, object]()
        for number, line, cells in self.file.table.rows:
            own: Row = current | {key: plain(cells[key]) for key in ids if not is_empty(cells.get(key))}
            text, given = cell_text(cells.get(word)).strip(" "), cell_text(cells.get(tag)).strip()
            if not text and given:
                raise input_error(self.path, line, "the row has a tag but no word")
            if not text:
                continue
            if own != current or (number > previous + 1 and not (ids and records)):
                sentence = TaggedSentence([], [], [], columns={key: [] for key in others}, place=[])
                records.append(Record(line, sentences=[sentence], columns=own, row=number, label_column=tag))
            previous, current = number, own
            values = [
                text,
                line,
                None if given in MISSING else given,
                number,
                *(plain(cells.get(x)) for x in others),
            ]
            lists: list[Any] = [
                sentence.words,
                sentence.lines,
                sentence.tags,
                sentence.place,
                *sentence.columns.values(),
            ]
            for items, value in zip(lists, values, strict=True):
                items.append(value)
        yield from records

    def write_back(self, edits: list[Relabelling], out: Path) -> None:
        changes = {s.place[i]: {edit.column: tag} for edit in edits for s, i, tag in edit.own_tags()}
        self.file.table.patch(changes, out)
