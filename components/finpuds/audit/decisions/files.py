"""The files that hold decisions, alone or in an audit folder."""

import json
import re
from collections.abc import Collection, Iterable, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from filelock import FileLock
from pydantic import ValidationError

from finpuds.audit.decisions import version1
from finpuds.audit.decisions.issue_table import read_issue_table, table_rows
from finpuds.audit.decisions.ledger import FORMAT, VERSION, Ledger, from_json, invalid, merge, write_ledger
from finpuds.errors import FinpudsError, input_error
from finpuds.runs.atomic import atomic
from finpuds.runs.folder import WORK

ISSUES = "issues.csv"
HISTORY = "decision_history.json"  # all that was decided before the last audit
SAVED = "decisions.json"  # what `finpuds review` saves
APPLIED = "applied.json"  # what `finpuds apply` has written, and to which files
_PATTERNS = (HISTORY, "decisions*.json", ISSUES, "issues.xlsx", "issues-*.csv", "issues-*.xlsx")
_MARK = re.compile(rb"finpuds-decisions|fp\d_[\w-]{20}")
_HINT = "give an audit folder, the review page's export, or issues.csv"


def files_in(folder: Path) -> list[Path]:
    return [path for pattern in _PATTERNS for path in sorted(folder.glob(pattern))]


def decision_files(path: Path) -> list[Path]:
    """Return the file itself, or a folder's files of decisions."""
    found = files_in(path) if path.is_dir() else [path] * path.exists()
    if not found:
        raise input_error(
            path, None, f"{'no decisions are here' if path.exists() else 'there is no such file'}; {_HINT}"
        )
    return found


def read_ledgers(paths: Sequence[Path], labels: Collection[str] = ()) -> list[Ledger]:
    """Read files of decisions. A table's cell may choose any of `labels`, or of those that it mentions."""
    ledgers = [_read(path, labels) for path in paths]
    version1.upgrade(ledgers)
    for path, ledger in zip(paths, ledgers, strict=True):
        name = Path(*path.parts[-2:]).as_posix()  # it goes into pages that are sent to others
        for decisions in (ledger.decisions, ledger.earlier):
            decisions[:] = [d if d.source else replace(d, source=name) for d in decisions]
    return ledgers


def earlier_decisions(folder: Path, extra: Sequence[Path] = (), labels: Collection[str] = ()) -> Ledger:
    """Return the standing decisions of an audit folder, and of `extra` files or folders."""
    paths = [*files_in(folder), *(file for path in extra for file in decision_files(path))]
    ledgers = read_ledgers(paths, labels)
    merged = merge([*ledgers, what_was_applied(paths)])
    merged.review = ledgers[0].review if (folder / HISTORY).exists() else ""
    return merged


def overlooked(paths: Sequence[Path], used: Ledger, labels: Collection[str]) -> dict[Path, int]:
    """Return the files beside these whose decisions would correct the same data otherwise, and how many."""
    given, audited = {path.resolve() for path in paths}, set(used.files.values())
    standing = {decision.id for decision in used.decisions}
    known, changed = standing | used.replaced, {d.place for d in used.decisions if d.changes}
    found = {}
    for folder in dict.fromkeys(path.parent for path in paths):
        for path in sorted([*folder.glob("*.json"), *folder.glob("*.csv"), *folder.glob("issues*.xlsx")]):
            with suppress(FinpudsError, OSError):  # nobody asked for this file
                if path.resolve() not in given and _may_hold_decisions(path):
                    (ledger,) = read_ledgers([path], labels)
                    new = (d for d in ledger.decisions if d.place.data in audited and d.id not in known)
                    more = [d for d in new if d.changes or d.place in changed]
                    found[path] = len(more or ledger.replaced & standing)
    return {path: count for path, count in found.items() if count}


def _may_hold_decisions(path: Path) -> bool:
    if path.name == HISTORY or ".edited-" in path.name:  # the last audit has put these into its other files
        return False
    with path.open("rb") as file:
        return path.suffix == ".xlsx" or bool(_MARK.search(file.read(2**16)))


def reading_options(path: Path) -> dict[str, Any]:
    """Return the options with which the audit that this file comes from read its data."""
    if _is_json(path):
        return _read(path, ()).reading
    return next((name.reading for *_, name, _ in table_rows(path)), {})


def folder_lock(folder: Path) -> FileLock:
    """Return the lock under which a file of an audit folder is read, added to and written back."""
    return FileLock(folder / WORK / "decisions.lock")


def audit_folders(paths: Iterable[Path]) -> list[Path]:
    return list(dict.fromkeys(path.parent for path in paths if path.with_name(HISTORY).exists()))


def what_was_applied(paths: Iterable[Path]) -> Ledger:
    """Return what the audit folders that these files lie in know to have been written to corrected files."""
    records = [folder / name for folder in audit_folders(paths) for name in (HISTORY, APPLIED)]
    return Ledger(applied=merge([_read(path, ()) for path in records if path.exists()]).applied)


def record_applied(folder: Path, out: Path, ids: Iterable[str]) -> None:
    path = folder / APPLIED
    with folder_lock(folder), atomic(path) as scratch:
        record = _read(path, ()) if path.exists() else Ledger()
        record.applied[str(out.resolve())] = set(ids)
        write_ledger(record, scratch)


def _is_json(path: Path) -> bool:
    if not path.stat().st_size:
        raise input_error(path, None, "the file is empty, so it has no decisions; save or export it again")
    return path.suffix.lower() == ".json"


def _read(path: Path, labels: Collection[str]) -> Ledger:
    if not _is_json(path):
        return read_issue_table(path, labels)
    try:
        content = json.loads(path.read_bytes())
    except ValueError as error:
        raise input_error(path, None, f"this is not valid JSON ({error}); export it again") from None
    if not isinstance(content, dict) or content.get("format") != FORMAT:
        raise input_error(path, None, f"these are not decisions; {_HINT}")
    if content.get("version") == VERSION:
        return from_json(content, path)
    if content.get("version") != 1:
        raise input_error(path, None, f"format version {content.get('version')} needs a newer finpuds")
    try:
        return version1.read_export(content)
    except ValidationError as error:
        raise invalid(error, path) from None
    except FinpudsError as error:
        raise input_error(path, None, str(error)) from None
