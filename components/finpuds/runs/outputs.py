"""Single output files, which never replace a file that someone else wrote."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from finpuds.errors import FinpudsError
from finpuds.runs.atomic import atomic
from finpuds.runs.hashing import file_hash, fingerprint
from finpuds.runs.locations import cache_folder


@contextmanager
def output_file(target: Path, *, inputs: Iterable[Path], overwrite: bool = False) -> Iterator[Path]:
    """Yield a scratch path whose file then becomes `target`.

    An existing `target` is replaced only if finpuds wrote that very file and it is unchanged, or with
    `overwrite`. A copy that the user has made of it, or has moved into its place, is theirs.
    """
    if target.is_dir():
        raise FinpudsError(f"{target} is a folder; name a file to write, or a folder that does not exist yet")
    if target.exists():
        if any(path.exists() and target.samefile(path) for path in inputs):
            raise FinpudsError(f"{target} is also the input; name another file to write")
        if not (overwrite or target.stat().st_size == 0 or _is_ours(target)):
            raise FinpudsError(
                f"{target} exists, and finpuds did not write it or it was edited since; "
                "name another file, or pass --overwrite"
            )
    with atomic(target) as scratch:
        try:
            yield scratch
        except FinpudsError as error:
            raise FinpudsError(str(error).replace(str(scratch), str(target))) from None
    # The output is safe by now. With no receipt, replacing it will merely take --overwrite.
    with suppress(OSError):
        _receipt(target).parent.mkdir(parents=True, exist_ok=True)
        _receipt(target).write_text(_state(target), "ascii")


def _receipt(target: Path) -> Path:
    """Data files have no room for a mark, so what was written where is noted in the cache folder."""
    return cache_folder("written") / fingerprint(target.resolve())


def _state(target: Path) -> str:
    return fingerprint(target.stat().st_mtime_ns, file_hash(target))


def _is_ours(target: Path) -> bool:
    with suppress(OSError):
        return _receipt(target).read_text("ascii") == _state(target)
    return False
