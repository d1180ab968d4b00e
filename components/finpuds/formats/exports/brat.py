"""brat's standoff format: NAME.txt has a text, and NAME.ann its annotations. A "line" is a text's number."""

import re
import shutil
from collections.abc import Iterator
from pathlib import Path

from finpuds.errors import input_error
from finpuds.formats.layout import FileLayout, GivenSpan, Record, Relabelling
from finpuds.formats.text import TextFile, read_text

_TEXT_BOUND = re.compile(r"(T\S+)\s+(\S+)\s+([0-9]+ +[0-9]+(?:;[0-9]+ +[0-9]+)*)(?:\s+(.*))?", re.IGNORECASE)
_NEEDS_A_FOLDER = "brat has two files for each text; name their folder"


def _beside(path: Path, suffix: str) -> Path | None:
    return next((x for x in map(path.with_suffix, (suffix, suffix.upper())) if x.is_file()), None)


class Brat(FileLayout):
    title = "brat"

    def _paths(self) -> list[Path]:
        return [x for x in self.file.members or [self.path] if x.suffix.lower() in (".txt", ".ann")]

    def recognises(self) -> bool:
        return any(_beside(path, ".ann") for path in self._paths())

    def records(self) -> Iterator[Record]:
        self.why_no_writeback = None if self.path.is_dir() else _NEEDS_A_FOLDER
        texts = {_beside(path, ".txt") or path.with_suffix(".txt") for path in self._paths()}
        for number, path in enumerate(sorted(texts), 1):
            name = path.relative_to(self.path if self.path.is_dir() else path.parent).as_posix()
            record = Record(number, read_text(path), columns={"filename": name}, file=_beside(path, ".ann"))
            record.spans = list(self._spans(record, record.file)) if record.file else None
            if record.text.strip():
                yield record

    def _spans(self, record: Record, path: Path) -> Iterator[GivenSpan]:
        for number, line in TextFile(path).filled_lines():
            if match := _TEXT_BOUND.fullmatch(line.strip()):
                # brat cuts a span at each line break, so parts with only a line break between them are one.
                edges = list(map(int, re.findall("[0-9]+", match[3])))
                if all(start - end <= 2 for end, start in zip(edges[1::2], edges[2::2], strict=False)):
                    yield GivenSpan(edges[0], edges[-1], match[2], match[4], item=number)
                else:
                    self.file.refuse("bad span", record, f"{match[1]} has a gap, which an entity cannot have")
            elif line[0] in "Tt":
                raise input_error(
                    path, number, "expected an id, a type, a start and an end, as in T1 PER 0 2"
                )
            elif line[0] != "#":
                message = f"{path.name} has relations, events or attributes, which are not read"
                self.file.note("unused annotation", record.line, message)

    def write_back(self, edits: list[Relabelling], out: Path) -> None:
        if not self.path.is_dir():
            raise self.file.error(_NEEDS_A_FOLDER)
        shutil.copytree(self.path, out, copy_function=shutil.copyfile)
        for edit in edits:
            text = out / edit.record.columns["filename"]
            (target := _beside(text, ".ann") or text.with_suffix(".ann")).touch()
            file = TextFile(target)
            end = "\r\n" if "\r\n" in file.text else "\n"
            file.write_like((line + end for line in _corrected(dict(file.filled_lines()), edit)), target)


def _corrected(lines: dict[int, str], edit: Relabelling) -> list[str]:
    """A span that replaces another takes its line and id, so that what refers to that one still does."""
    text, new = edit.record.text, {span[:3] for span in edit.spans()}
    old = {(x.start, x.end, edit.inventory.spellings.name(x.label)): x.item for x in edit.record.spans or ()}
    gone = {span: old[span] for span in sorted(old.keys() - new)}
    ids = [int(found[1]) for line in lines.values() if (found := re.match("T([0-9]+)", line))]
    offsets, added = edit.inventory.counting.offsets(text), list[str]()
    for start, end, label in sorted(new - old.keys()):
        parts = list(re.compile(".+").finditer(text, start, end))
        places = ";".join(f"{offsets[part.start()]} {offsets[part.end()]}" for part in parts)
        entry = (
            f"{str(edit.spelled(label)).replace(' ', '_')} {places}\t{' '.join(part[0] for part in parts)}"
        )
        if replaced := next((span for span in gone if span[0] < end and start < span[1]), None):
            number = gone.pop(replaced)
            lines[number] = f"{lines[number].split()[0]}\t{entry}"
        else:
            added.append(f"T{max(ids, default=0) + len(added) + 1}\t{entry}")
    removed = {lines.pop(number).split()[0] for number in gone.values()}
    for line in (line for line in lines.values() if line[0] != "T"):
        if needed := removed.intersection(re.split(r"[\s:]", line)):
            raise edit.error(f"{min(needed)} cannot be removed, as another annotation refers to it")
    return [*lines.values(), *added]
