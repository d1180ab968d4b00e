"""An audit folder under review: its page, its saved decisions, and its corrected files."""

import json
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from finpuds.audit.decisions import files
from finpuds.audit.decisions.apply import apply_decisions, record
from finpuds.audit.decisions.fingerprint import digest
from finpuds.audit.decisions.ledger import VERSION, Ledger, merge, write_ledger
from finpuds.audit.decisions.matching import AuditedPassage, match
from finpuds.errors import FinpudsError, input_error
from finpuds.report.review.content import CONTENT, PAGE, Content, passages_in, render
from finpuds.report.review.version1 import read_old_content
from finpuds.runs.atomic import atomic
from finpuds.runs.folder import finished_manifest, read_manifest
from finpuds.runs.outputs import output_file

CORRECTED = "corrected"


class ReviewFolder:
    """Other programs may add to its decisions or audit again at any time, and each call allows for that."""

    def __init__(self, path: Path) -> None:
        self.name, self.path = str(path), path.resolve()
        self._loaded: tuple[object, Content, dict[int, AuditedPassage]] | None = None
        self._saved: tuple[object, Ledger] = None, Ledger()  # so that a save need not read the last one back
        finished_manifest(path, "audit")
        files.earlier_decisions(self.path, labels=self._content()[0]["labels"])  # a typo is reported at once

    def page(self, token: str) -> bytes:
        content, _ = self._content()
        found = files.earlier_decisions(self.path, labels=content["labels"])
        ledger, decided = self._about_this_audit(found)
        unread = files.overlooked(
            files.files_in(self.path), replace(found, files=ledger.files), content["labels"]
        )
        notes = [
            f"{path.name} has {count:,} decisions that are not shown here. To use them, rename it to "
            f"{'decisions' if path.suffix == '.json' else 'issues'}-{path.name}, and reload."
            for path, count in unread.items()
        ]
        return render(
            content | {"notes": [*notes, *content["notes"]]},
            ledger,
            decided,
            {"token": token, "folder": self.name},
        )

    def save(self, changes: Ledger) -> None:
        """Add to `decisions.json`, which so holds the earlier rounds and all that was decided on the page."""
        target = self.path / files.SAVED
        with files.folder_lock(self.path):
            paths = [path for path in (self.path / files.HISTORY, target) if path.exists()]
            state, before = self._saved
            if state != _state_of(paths):
                before, _ = self._about_this_audit(merge(files.read_ledgers(paths)))
            added, _ = self._about_this_audit(merge([changes]))
            after = replace(before, replaced=before.replaced | added.replaced, applied={})
            after.decisions = after.standing([*before.decisions, *added.decisions])
            after.earlier = after.standing([*before.earlier, *added.earlier])
            with atomic(target) as scratch:
                write_ledger(after, scratch)
            self._saved = _state_of(list(dict.fromkeys([*paths, target]))), after

    def correct(self) -> list[str]:
        """Write a corrected copy of each audited file, and return a line about each."""
        content, _ = self._content()
        sources = [
            self._source(name, path)
            for (name, _), path in zip(content["files"], content["paths"], strict=True)
        ]
        lines = []
        for source, name in zip(sources, _distinct_names(sources), strict=True):
            out = self.path / CORRECTED / name
            # A corrected file may have been audited in its turn, and a corrected folder is never replaced.
            while out.is_dir() or (out.exists() and out.samefile(source)):
                out = out.with_stem(f"{out.stem}-next")
            with output_file(out, inputs=[source]) as scratch:
                applied = apply_decisions(source, [self.path], scratch, {})
            record(applied, [self.path], out)
            lines += applied.report(source, Path(self.name, CORRECTED, out.name), others=False)
        return lines

    def _source(self, name: str, path: str) -> Path:
        for candidate in map(Path, (path, name)):
            if candidate.exists():
                return candidate
        raise FinpudsError(
            f"{name} is no longer where it was audited; run: finpuds apply DATA {self.name} OUT"
        )

    def _content(self) -> tuple[Content, dict[int, AuditedPassage]]:
        version = (read_manifest(self.path) or {}).get("files", {}).get(PAGE)
        if not self._loaded or self._loaded[0] != version:
            content = self._read_content() if (self.path / CONTENT).exists() else read_old_content(self.path)
            self._loaded = version, content, passages_in(content)
        return self._loaded[1:]

    def _read_content(self) -> Content:
        try:
            content: Content = json.loads((self.path / CONTENT).read_bytes())
        except ValueError:
            raise input_error(self.path / CONTENT, None, "this file is damaged; audit again") from None
        if content.get("version") != VERSION:
            raise input_error(self.path / CONTENT, None, "this file needs a newer finpuds")
        return content

    def _about_this_audit(self, ledger: Ledger) -> tuple[Ledger, list[int]]:
        content, passages = self._content()
        matching = match(ledger.decisions, passages)
        paths = {name: Path(path) for (name, _), path in zip(content["files"], content["paths"], strict=True)}
        matching.drop_undone(ledger.applied, lambda number: paths[passages[number].file])
        origin = replace(ledger, review=ledger.review or digest(str(self.path)), files=dict(content["files"]))
        return matching.ledger(passages, origin), [matched.sentence for matched in matching.standing]


def _state_of(paths: Sequence[Path]) -> list[tuple[int, int, int]]:
    return [(status.st_ino, status.st_size, status.st_mtime_ns) for status in map(Path.stat, paths)]


def _distinct_names(sources: Sequence[Path]) -> list[str]:
    names = [source.name for source in sources]
    return [name if names.count(name) == 1 else f"{number}-{name}" for number, name in enumerate(names, 1)]
