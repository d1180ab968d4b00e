"""A table with a word in each row. Sentences are told apart by a column of ids, or by empty rows."""

import re
from functools import cached_property
from itertools import groupby
from pathlib import Path

from finpuds.formats.labels import is_number, label_key
from finpuds.formats.layout import FileLayout, Record, Relabelling, Row, TaggedSentence
from finpuds.formats.tables.columns import TEXT, TOKENS, WORD, find
from finpuds.formats.tables.table import TableRow
from finpuds.formats.tables.values import cell_text, is_empty, plain
from finpuds.formats.tag_styles import are_tags, given_tag, tag_column

_SENTENCE_ID = re.compile(
    r"(text_?)?id|(sent(ence)?|sætning|doc(ument)?)[\W_]*(id|idx|index|n[or]|num(ber)?)?"
)


def _mostly(conditions: list[bool]) -> bool:
    return 2 * sum(conditions) > len(conditions)


class WordRows(FileLayout):
    title = "a word per row"

    @cached_property
    def _sample(self) -> dict[str, list[str]]:
        table = self.file.table
        return {key: [cell_text(row.get(key)).strip() for row in table.head] for key in table.fields}

    @cached_property
    def _tag(self) -> str:
        """The column of tags, or "" if there is none. Numbered tags can only be told by their place."""
        keys = [key for key, values in self._sample.items() if not _mostly([" " in x for x in values])]
        if self.options.label_column:
            keys = [key for key in find(self.file.table.fields, self.options.label_column) if key in keys]
        if self.options.tag_names and find(self.file.table.fields, *WORD):
            return keys[-1] if keys else ""
        best = tag_column([self._sample[key] for key in keys])
        return "" if best is None else keys[best]

    @cached_property
    def _ids(self) -> list[str]:
        """The columns that name a word's sentence: in each of its rows, or only in the first."""
        fields = self.file.table.fields
        keys = [key for key in fields if _SENTENCE_ID.fullmatch(label_key(key))]
        keys += fields[:1] if self.file.table.headerless and len(fields) > 2 else []
        runs = {key: len(list(groupby(filter(None, self._sample[key])))) for key in keys if key != self._tag}
        most = len(self.file.table.head) * (0.7 if self.file.table.headerless else 1)
        return [key for key in runs if runs[key] < most]

    @cached_property
    def _word(self) -> str:
        """The column of words: the one that has such a name, or else the first that has no other job."""
        keys = [key for key in self._sample if key not in (self._tag, *self._ids)]
        if self.options.text_column:
            keys = find(self.file.table.fields, self.options.text_column)
        unnumbered = [key for key in keys if not _mostly(list(map(is_number, self._sample[key])))]
        key = [*find(keys, *WORD, *TOKENS, *TEXT), *unnumbered, ""][0]
        return (
            "" if not key or _mostly([" " in x or x[:2] in ("['", '["') for x in self._sample[key]]) else key
        )

    def recognises(self) -> bool:
        if _mostly([not re.search("[\t,;|]", line) for line in self.file.sample]):
            return False
        if not self.file.has_rows or len(self.file.table.head) < 2 or not (self._tag and self._word):
            return False
        return bool(self._ids) or not _mostly(["\t" in line for line in self.file.sample])  # else it is CoNLL

    def records(self) -> list[Record]:
        if not (self._word and self._tag):
            raise self.file.error("name its words and tags with --text-column and --label-column")
        sentences: list[tuple[Row, list[TableRow]]] = []
        ids, previous = dict[str, object](), -1
        for row in self.file.table.rows:
            word, tag = cell_text(row.cells.get(self._word)).strip(" "), row.cells.get(self._tag)
            is_comment = cell_text(next(iter(row.cells.values())))[:1] == "#" and not are_tags([tag])
            if not word and not is_empty(tag):
                raise self.file.error("the row has a tag but no word", row.line)
            if word and not (is_comment and row.number > previous + 1):
                own = ids | {
                    key: plain(row.cells[key]) for key in self._ids if not is_empty(row.cells.get(key))
                }
                if own != ids or (row.number > previous + 1 and not ids):
                    sentences.append((own, []))
                sentences[-1][1].append(row)
                ids, previous = own, row.number
        return [self._record(*sentence) for sentence in sentences]

    def _record(self, ids: Row, rows: list[TableRow]) -> Record:
        columns = {
            key: [plain(row.cells.get(key)) for row in rows] for key in self._sample if key not in self._ids
        }
        words = [cell_text(word).strip(" ") for word in columns.pop(self._word)]
        tags, lines = list(map(given_tag, columns.pop(self._tag))), [row.line for row in rows]
        sentence = TaggedSentence(words, lines, tags, columns=columns, place=[row.number for row in rows])
        return Record(lines[0], sentences=[sentence], columns=ids, row=rows[0].number, label_column=self._tag)

    def write_back(self, edits: list[Relabelling], out: Path) -> None:
        changes = {s.place[i]: {edit.column: tag} for edit in edits for s, i, tag in edit.own_tags()}
        self.file.table.patch(changes, out)
