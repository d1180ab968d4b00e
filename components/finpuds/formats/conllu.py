"""CoNLL-U, with entities in the MISC column."""

import re
from dataclasses import dataclass
from pathlib import Path

from finpuds.errors import input_error
from finpuds.formats.records import ReadOptions, Sentence
from finpuds.formats.text import content, raw_lines
from finpuds.tasks.schemes import MISSING, TAG_SHAPE

ENTITY_KEY = "name="
NO_SPACE = "SpaceAfter=No"
_WIDTH = 10
_ID = re.compile(r"[0-9]+([-.][0-9]+)?")
_ENTITY = re.compile(r"((?:name|ner?|entity|bio|iob)=|)(?:O$|[BIESLU]-\S)", re.IGNORECASE)
_UNIVERSAL_TAGS = frozenset(
    {"ADJ", "ADP", "ADV", "AUX", "CCONJ", "DET", "INTJ", "NOUN", "NUM", "PART", "PRON", "PROPN", "PUNCT"}
    | {"SCONJ", "SYM", "VERB", "X", "SPACE"}
)
_FEATURES = re.compile(r"[^=|]+=[^=|]+(\|[^=|]+=[^=|]+)*")


def _fields(line: str) -> list[str]:
    return [field.strip(" ") for field in line.strip().split("\t")] if "\t" in line.strip() else line.split()


def looks_universal(lines: list[str]) -> bool:
    rows = [_fields(line) for line in lines if line[0] != "#"]
    return 2 * sum(len(row) == _WIDTH and bool(_ID.fullmatch(row[0])) for row in rows) > len(rows)


def _is_tree(heads: list[int]) -> bool:
    """spaCy derives sentences from heads, so anything but one tree would move the file's boundaries."""
    children: dict[int, list[int]] = {}
    for word, head in enumerate(heads, 1):
        children.setdefault(head, []).append(word)
    reached = list(children.get(0, []))
    roots = len(reached)
    for word in reached:
        reached += children.get(word, [])
    return roots == 1 and len(reached) == len(heads)


@dataclass(frozen=True)
class Conllu:
    path: Path
    key: str | None  # as in "name=B-PER"; "" for a bare tag; None if the file has no entities
    writes_outside: bool  # if it never writes O, a word with no tag is outside, not missing

    @classmethod
    def sniff(cls, path: Path, columns: ReadOptions) -> "Conllu":
        key = None if columns.label_column is None else f"{columns.label_column}="
        for raw in raw_lines(path):
            fields = _fields(content(raw))
            for item in fields[-1].split("|") if len(fields) == _WIDTH and raw[0] != "#" else ():
                if key is None and (match := _ENTITY.match(item)) and TAG_SHAPE.match(item, match.end(1)):
                    key = match[1]
                if item == f"{key}O":
                    return cls(path, key, writes_outside=True)
        return cls(path, key, writes_outside=False)

    def is_comment(self, line: str, in_sentence: bool) -> bool:
        return True

    def _is_entity(self, item: str) -> bool:
        return item.startswith(self.key) if self.key else bool(TAG_SHAPE.match(item))

    def _tag(self, items: list[str]) -> str | None:
        tag = next((item[len(self.key or "") :] for item in items if self._is_entity(item)), None)
        if tag is None:
            return None if self.writes_outside else "O"
        return None if tag in MISSING else tag

    def sentence(self, numbers: list[int], lines: list[str]) -> Sentence:
        rows, kept = [], []
        for number, line in zip(numbers, lines, strict=True):
            row = _fields(line)
            if len(row) != _WIDTH or not _ID.fullmatch(row[0]) or not row[1]:
                message = f'expected 10 columns that begin with a number and a word, but found "{line[:60]}"'
                raise input_error(self.path, number, message)
            if row[0].isdigit():  # not a multi-word range or an empty node
                rows.append(row)
                kept.append(number)
        miscs = [row[9].split("|") for row in rows]
        annotations: dict[str, list] = {
            "lemmas": ["" if row[2] == "_" else row[2] for row in rows],
            "pos": [row[3] if row[3] in _UNIVERSAL_TAGS else "" for row in rows],
            "tags": ["" if row[4] == "_" else row[4] for row in rows],
            "morphs": [row[5] if _FEATURES.fullmatch(row[5]) else "" for row in rows],
        }
        heads = [int(row[6]) if re.fullmatch("[0-9]{1,9}", row[6]) else -1 for row in rows]
        if _is_tree(heads):
            annotations["heads"] = [head - 1 if head else i for i, head in enumerate(heads)]
            annotations["deps"] = [row[7] if head else "ROOT" for row, head in zip(rows, heads, strict=True)]
        return Sentence(
            [row[1] for row in rows],
            kept,
            tags=None if self.key is None else [self._tag(items) for items in miscs],
            spaces=[NO_SPACE not in items for items in miscs],
            annotations=annotations,
        )

    def with_tag(self, line: str, tag: str) -> str:
        misc = _fields(line)[-1]
        items = [item for item in misc.split("|") if item != "_"]
        place = next((i for i, item in enumerate(items) if self._is_entity(item)), len(items))
        key = ENTITY_KEY if self.key is None else self.key
        items[place : place + 1] = [key + tag] if tag != "O" or self.writes_outside else []
        before, _, after = line.rpartition(misc)
        return before + ("|".join(items) or "_") + after
