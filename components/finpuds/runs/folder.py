"""Run folders: one writer at a time, a manifest, resumable work, and no harm to other files."""

import json
import logging
import shutil
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from finpuds.errors import FinpudsError, writing_to
from finpuds.runs.atomic import SCRATCH_PREFIX, atomic
from finpuds.runs.hashing import file_hash, package_versions

FORMAT_VERSION = 1
MANIFEST = "manifest.json"
WORK = ".finpuds"

logger = logging.getLogger("finpuds")


def read_manifest(folder: Path) -> dict[str, Any] | None:
    """Return the folder's manifest, or None if finpuds has not written to it."""
    path = folder / MANIFEST
    if not path.exists():
        return None
    try:
        manifest = json.loads(path.read_text(encoding="utf-8"))
        version = manifest["finpuds_format"]
    except (ValueError, KeyError, TypeError):
        raise FinpudsError(f"{path} is not a manifest of finpuds; choose another folder") from None
    if version > FORMAT_VERSION:
        raise FinpudsError(f"{folder} has format {version}, from a later release; upgrade finpuds")
    return dict(manifest)


def finished_manifest(folder: Path, kind: str) -> dict[str, Any]:
    """Return the manifest of a folder that holds a whole result of this kind."""
    manifest = read_manifest(folder)
    if manifest is None or manifest["kind"] != kind or not manifest["complete"]:
        raise FinpudsError(f"{folder} holds no finished {kind}; run the command that writes it")
    return manifest


@dataclass(frozen=True)
class RunFolder:
    path: Path
    kind: str

    @property
    def work(self) -> Path:
        """A private folder for finished pieces of work, named by their fingerprints."""
        return (self.path / WORK).resolve()

    @contextmanager
    def publish(self, *, inputs: Iterable[Path], **settings: object) -> Iterator[Path]:
        """Yield an empty folder, whose files then replace the last run's, with a new manifest."""
        staging = self.work / f"{SCRATCH_PREFIX}results"
        staging.mkdir()
        try:
            with writing_to(self.path):
                yield staging
            record = {
                "finpuds_format": FORMAT_VERSION,
                "kind": self.kind,
                "inputs": {str(path): file_hash(path) for path in inputs},
                **settings,
                "packages": package_versions(),
            }
            self._move_in(staging, record)
        finally:
            shutil.rmtree(staging, ignore_errors=True)

    def _move_in(self, staging: Path, record: Mapping[str, object]) -> None:
        made = sorted(path for path in staging.rglob("*") if path.is_file())
        new = {path.relative_to(staging).as_posix(): [file_hash(path)] for path in made}
        old = self._files()
        self.refuse_to_replace(new)
        # Until all files are moved, either version of each is ours, and readers refuse the folder.
        either = {name: old.get(name, []) + new.get(name, []) for name in old | new}
        self._write_manifest({**record, "complete": False, "files": either})
        for name, hashes in either.items():
            target = self.path / name
            if target.is_file() and (found := file_hash(target)) not in hashes:
                kept = target.rename(target.with_stem(f"{target.stem}.edited-{found[:8]}"))
                logger.info("%s was edited, and is kept as %s", target, kept.name)
            if name in new:
                target.parent.mkdir(parents=True, exist_ok=True)
                (staging / name).replace(target)
            else:
                target.unlink(missing_ok=True)
        self._write_manifest({**record, "complete": True, "files": new})

    def refuse_to_replace(self, names: Iterable[str]) -> None:
        """Stop if a file of one of these names exists and is not ours, or a folder with nothing of ours."""
        ours = self._files()
        for name in names:
            known = name in ours or any(file.startswith(f"{name}/") for file in ours)
            if not known and (self.path / name).exists():
                raise FinpudsError(
                    f"{self.path / name} exists and finpuds did not write it; "
                    "move it, or choose another folder"
                )

    def _files(self) -> dict[str, list[str]]:
        files: dict[str, list[str]] = (read_manifest(self.path) or {}).get("files", {})
        if any(Path(name).is_absolute() or ".." in Path(name).parts for name in files):
            raise FinpudsError(
                f"{self.path / MANIFEST} names files outside its folder; choose another folder"
            )
        return files

    def _write_manifest(self, manifest: Mapping[str, object]) -> None:
        with atomic(self.path / MANIFEST) as scratch:
            scratch.write_text(json.dumps(manifest, indent=1, ensure_ascii=False, default=str), "utf-8")


@contextmanager
def run_folder(path: Path, kind: str, *, results: Iterable[str] = ()) -> Iterator[RunFolder]:
    """Lock `path` for a run, and check before any work that its `results` may be written there."""
    if path.is_file():
        raise FinpudsError(f"{path} is a file; name a folder to write to")
    manifest = read_manifest(path)
    if manifest is not None and manifest["kind"] != kind:
        raise FinpudsError(f"{path} holds a finpuds {manifest['kind']}; choose another folder for the {kind}")
    folder = RunFolder(path, kind)
    folder.refuse_to_replace(results)
    with writing_to(path):
        folder.work.mkdir(parents=True, exist_ok=True)
    try:
        lock = FileLock(folder.work / "lock").acquire(timeout=0)
    except Timeout:
        raise FinpudsError(
            f"another run is writing to {path}; wait for it, or choose another folder"
        ) from None
    with lock:
        for leftover in [*path.glob(f"{SCRATCH_PREFIX}*"), *folder.work.rglob(f"{SCRATCH_PREFIX}*")]:
            shutil.rmtree(leftover, ignore_errors=True)
        yield folder
