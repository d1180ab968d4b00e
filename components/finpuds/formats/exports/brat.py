"""brat's standoff format: NAME.txt has a text, and NAME.ann its annotations. A "line" is a text's number."""

import re
import shutil
from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path

from finpuds.errors import input_error
from finpuds.formats.input_file import InputFile
from finpuds.formats.layout import FileLayout
from finpuds.formats.records import GivenSpan, Record
from finpuds.formats.text import TextFile, content, read_text
from finpuds.formats.writeback.corrections import Relabelling

_TEXT_BOUND = re.compile(r"(T\S+)\s+(\S+)\s+([0-9]+ +[0-9]+(?:;[0-9]+ +[0-9]+)*)(?:\s+(.*))?", re.IGNORECASE)


def _beside(path: Path, suffix: str) -> Path | None:
    return next((x for x in map(path.with_suffix, (suffix, suffix.upper())) if x.is_file()), None)


class Brat(FileLayout):
    title = "brat"

    @classmethod
    def recognises(cls, file: InputFile) -> bool:
        paths = file.members if file.path.is_dir() else [file.path]
        return any(x.suffix.lower() in (".txt", ".ann") and _beside(x, ".ann") for x in paths)

    def records(self) -> Iterator[Record]:
        paths = self.file.members if self.path.is_dir() else [self.path]
        self.why_no_writeback = (
            None if self.path.is_dir() else "brat has two files for a text; name their folder"
        )
        if alone := [x for x in paths if x.suffix.lower() == ".ann" and not _beside(x, ".txt")]:
            raise input_error(alone[0], None, f"its text, {alone[0].stem}.txt, is not beside it")
        texts = {_beside(x, ".txt") for x in paths if x.suffix.lower() in (".txt", ".ann")}
        for number, path in enumerate(sorted(filter(None, texts)), 1):
            name = path.relative_to(self.path if self.path.is_dir() else path.parent).as_posix()
            record = Record(number, read_text(path), columns={"file": name}, file=_beside(path, ".ann"))
            record.spans = list(self._spans(record, record.file)) if record.file else None
            if record.text.strip():
                yield record

    def _spans(self, record: Record, path: Path) -> Iterator[GivenSpan]:
        for number, line in enumerate(read_text(path).split("\n"), 1):
            if match := _TEXT_BOUND.fullmatch(line.strip()):
                edges = list(map(int, re.findall("[0-9]+", match[3])))
                # brat cuts a span at each line break, so parts that only white space divides are one.
                if (
                    any(record.text[a:b].strip() for a, b in list(pairwise(edges))[1::2])
                    and match[4]
                    and record.text[edges[0] : edges[1]] in match[4]
                ):
                    self.file.refuse(
                        "bad span", record, f"{match[1]} has a gap in it, which an entity cannot have"
                    )
                else:
                    yield GivenSpan(edges[0], edges[-1], match[2], match[4], item=number)
            elif line[:1] in ("T", "t"):
                raise input_error(
                    path, number, "expected an id, a type, a start and an end, as in T1 PER 0 2"
                )
            elif line.strip() and line[0] != "#":
                self.file.note(
                    "unused annotation",
                    record.line,
                    f"{path.name} has relations, events or attributes, which are not read",
                )

    def write_back(self, edits: list[Relabelling], out: Path) -> None:
        if not self.path.is_dir():
            raise input_error(self.path, None, "brat has two files for a text; name their folder")
        shutil.copytree(self.path, out, copy_function=shutil.copyfile)
        for edit in edits:
            target = (out / edit.record.columns["file"]).with_suffix(
                edit.record.file.suffix if edit.record.file else ".ann"
            )
            target.touch()
            (file := TextFile(target)).write_like(_corrected(file.lines, edit), target)


def _corrected(lines: list[str], edit: Relabelling) -> list[str]:
    """A span that replaces another takes its id, so that what refers to that one still does."""
    text, whole, spellings = edit.record.text, "".join(lines), edit.inventory.spellings
    offsets, end = edit.inventory.counting.offsets(text), "\r\n" if "\r\n" in whole else "\n"
    last_id = max(map(int, re.findall(r"(?<!\S)T([0-9]+)", whole)), default=0)
    old = {(x.start, x.end, spellings.name(x.label)): x.item - 1 for x in edit.record.spans or ()}
    new, lines = {span[:3] for span in edit.spans()}, [x if x != content(x) else x + end for x in lines]
    gone = {span: old[span] for span in old.keys() - new}
    for start, stop, label in sorted(new - old.keys()):
        replaced = next((span for span in gone if span[0] < stop and start < span[1]), None)
        parts = [(start + x.start(), start + x.end()) for x in re.finditer(".+", text[start:stop])]
        places = ";".join(f"{offsets[a]} {offsets[b]}" for a, b in parts)
        kind = str(spellings.written.get(label, label)).replace(" ", "_")
        entry = f"\t{kind} {places}\t{' '.join(text[a:b] for a, b in parts)}{end}"
        if replaced:
            lines[gone[replaced]] = lines[gone[replaced]].split()[0] + entry
            del gone[replaced]
        else:
            lines.append(f"T{(last_id := last_id + 1)}{entry}")
    referred = set(re.findall(r"[ :](T\w+)", "".join(x for x in lines if x[0] != "T")))
    if needed := referred.intersection(lines[i].split()[0] for i in gone.values()):
        raise edit.error(f"{min(needed)} cannot be removed, as another annotation refers to it")
    removed = set(gone.values())
    return [line for i, line in enumerate(lines) if i not in removed]
