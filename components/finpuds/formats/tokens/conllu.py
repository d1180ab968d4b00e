"""CoNLL-U, with entities in the MISC column."""

import re
from functools import cached_property

from finpuds.formats.layout import Row, TaggedSentence
from finpuds.formats.tag_styles import given_tag
from finpuds.formats.tokens.sentences import WordLines

ENTITY_KEY = "name="
NO_SPACE = "SpaceAfter=No"
COLUMNS = ("lemma", "upos", "xpos", "feats", "head", "deprel", "deps", "misc")
EXTRA_LINES = "multiword"  # for a word, the lines of multiword tokens and empty nodes that stand above it
_ID = re.compile(r"[0-9]+([-.][0-9]+)?")
_KEYED_TAG = re.compile(r"((?:name|ner?|entity|bio|iob)=|)(O|[BIESLU]-.+)", re.IGNORECASE)


def _fields(line: str) -> list[str]:
    return [field.strip(" ") for field in line.strip().split("\t")] if "\t" in line.strip() else line.split()


class Conllu(WordLines):
    title = "CoNLL-U"

    def recognises(self) -> bool:
        rows = [_fields(line) for line in self.file.sample if line[0] != "#"]
        fitting = sum(len(row) == 10 and bool(_ID.fullmatch(row[0])) for row in rows)
        return self.file.suffix == ".conllu" or 2 * fitting > len(rows)

    @cached_property
    def _items(self) -> dict[str, None]:
        """All that the MISC column has."""
        miscs = (_fields(line)[-1] for _, line in self.file.text.filled_lines() if line[0] != "#")
        return {item: None for misc in miscs for item in misc.split("|")}

    @cached_property
    def _key(self) -> str | None:
        """As in "name=B-PER"; "" for a bare tag; None if the file has no entities."""
        keys = (match[1] for match in map(_KEYED_TAG.fullmatch, self._items) if match)
        return f"{self.options.label_column}=" if self.options.label_column else next(keys, None)

    @cached_property
    def _writes_outside(self) -> bool:
        """If the file never writes O, a word with no tag is outside, and not missing."""
        return f"{self._key}O" in self._items or f"{self._key}o" in self._items

    def _is_entity(self, item: str) -> bool:
        return (
            item.startswith(self._key) if self._key else self._key == "" and bool(_KEYED_TAG.fullmatch(item))
        )

    def _tag(self, items: list[str]) -> str | None:
        given = [item.removeprefix(self._key or "") for item in items if self._is_entity(item)]
        return given_tag(given[0]) if given else None if self._writes_outside or self._key is None else "O"

    def sentence(self, numbers: list[int], lines: list[str], values: Row) -> TaggedSentence:
        rows: dict[int, list[str]] = {}
        extra: list[str] = []
        for number, line in zip(numbers, lines, strict=True):
            if len(row := _fields(line)) != 10 or not _ID.fullmatch(row[0]) or not row[1]:
                message = f'expected 10 columns that begin with a number and a word, but found "{line[:60]}"'
                raise self.file.error(message, number)
            if row[0].isdigit():
                rows[number], extra = [*row, "\n".join(extra)], []
            else:
                extra.append("\t".join(row))
        miscs = [row[9].split("|") for row in rows.values()]
        sentence = TaggedSentence([row[1] for row in rows.values()], [*rows], list(map(self._tag, miscs)))
        sentence.spaces, sentence.values = [NO_SPACE not in items for items in miscs], values
        for row, items in zip(rows.values(), miscs, strict=True):
            row[9] = "|".join(item for item in items if item != NO_SPACE and not self._is_entity(item))
        for i, name in enumerate((*COLUMNS, EXTRA_LINES), 2):
            if any(column := [None if row[i] in ("_", "") else row[i] for row in rows.values()]):
                sentence.columns[name] = column
        if (text := values.pop("text", None)) and EXTRA_LINES in sentence.columns:
            values["original text"] = text  # the words don't spell it
        return sentence

    def with_tag(self, line: str, tag: str) -> str:
        misc = _fields(line)[-1]
        items = [item for item in misc.split("|") if item != "_"]
        place = next((i for i, item in enumerate(items) if self._is_entity(item)), len(items))
        items[place : place + 1] = [f"{self._key}{tag}"] if tag != "O" or self._writes_outside else []
        before, _, after = line.rpartition(misc)
        return before + ("|".join(items) or "_") + after
