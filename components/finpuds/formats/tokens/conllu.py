"""CoNLL-U, with entities in the MISC column."""

import re
from typing import Any

from finpuds.errors import input_error
from finpuds.formats.input_file import InputFile
from finpuds.formats.records import Row, TaggedSentence
from finpuds.formats.tag_styles import MISSING
from finpuds.formats.tokens.sentences import WordLines

ENTITY_KEY = "name="
NO_SPACE = "SpaceAfter=No"
COLUMNS = ("lemma", "upos", "xpos", "feats", "head", "deprel", "deps", "misc")
EXTRA_LINES = "multiword"  # for a word, the lines of multiword tokens and empty nodes that stand above it
_ID = re.compile(r"[0-9]+([-.][0-9]+)?")
_KEYED_TAG = re.compile(
    r"[\t |]((?:name|ner?|entity|bio|iob)=|)(O|[BIESLU]-[^|\s]+)(?:\|\S*)?[ \t]*[\r\n]", re.IGNORECASE
)


def _fields(line: str) -> list[str]:
    return [field.strip(" ") for field in line.strip().split("\t")] if "\t" in line.strip() else line.split()


class Conllu(WordLines):
    title = "CoNLL-U"

    def __init__(self, file: InputFile) -> None:
        super().__init__(file)
        tags = _KEYED_TAG.findall("\n".join([*(x for x in file.text.lines if x[0] != "#"), ""]))
        # As in "name=B-PER"; "" for a bare tag; None if the file has no entities.
        self.key = (
            f"{self.options.label_column}=" if self.options.label_column else tags[0][0] if tags else None
        )
        # If the file never writes O, a word with no tag is outside, and not missing.
        self.writes_outside = bool(
            re.search(
                rf"[\t |]{re.escape(self.key or '')}[Oo](\||\s*$)",
                file.text.text.replace("\r", "\n"),
                re.MULTILINE,
            )
        )

    @classmethod
    def recognises(cls, file: InputFile) -> bool:
        rows = [_fields(line) for line in file.sample if line[0] != "#"]
        fitting = sum(len(row) == 10 and bool(_ID.fullmatch(row[0])) for row in rows)
        return file.suffix == ".conllu" or 2 * fitting > len(rows)

    def _is_entity(self, item: str) -> bool:
        return (
            item.startswith(self.key) if self.key else self.key == "" and bool(_KEYED_TAG.match(f" {item}\n"))
        )

    def sentence(self, numbers: list[int], lines: list[str], values: Row) -> TaggedSentence:
        tags: list[str | None] = []
        spaces: list[bool] = []
        sentence, rows, extra = (
            TaggedSentence([], [], tags, spaces, values=values),
            list[list[Any]](),
            list[str](),
        )
        for number, line in zip(numbers, lines, strict=True):
            if len(row := _fields(line)) != 10 or not _ID.fullmatch(row[0]) or not row[1]:
                message = f'expected 10 columns that begin with a number and a word, but found "{line[:60]}"'
                raise input_error(self.path, number, message)
            if not row[0].isdigit():
                extra.append("\t".join(row))
                continue
            items = row[9].split("|")
            tag = next(
                (x[len(self.key or "") :] for x in items if self._is_entity(x)),
                "" if self.writes_outside else "O",
            )
            tags.append(None if tag in MISSING or self.key is None else tag)
            spaces.append(NO_SPACE not in items)
            sentence.words.append(row[1])
            sentence.lines.append(number)
            misc = "|".join(item for item in items if item != NO_SPACE and not self._is_entity(item))
            rows.append([*row[2:9], misc, "\n".join(extra)])
            extra = []
        for name, column in zip((*COLUMNS, EXTRA_LINES), zip(*rows, strict=True), strict=False):
            if set(column) - {"_", ""}:
                sentence.columns[name] = [None if value in ("_", "") else value for value in column]
        if (text := values.pop("text", None)) and EXTRA_LINES in sentence.columns:
            values["original text"] = text  # the words don't spell it
        sentence.tags = tags if any(tags) else None
        return sentence

    def with_tag(self, line: str, tag: str) -> str:
        misc = _fields(line)[-1]
        items = [item for item in misc.split("|") if item != "_"]
        place = next((i for i, item in enumerate(items) if self._is_entity(item)), len(items))
        items[place : place + 1] = [f"{self.key}{tag}"] if tag != "O" or self.writes_outside else []
        before, _, after = line.rpartition(misc)
        return before + ("|".join(items) or "_") + after
