"""Single output files, which never replace a file that someone else wrote."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from finpuds.errors import FinpudsError
from finpuds.runs.atomic import atomic
from finpuds.runs.hashing import file_hash
from finpuds.runs.locations import cache_folder


@contextmanager
def output_file(target: Path, *, inputs: Iterable[Path], overwrite: bool = False) -> Iterator[Path]:
    """Yield a scratch path whose file then becomes `target`.

    An existing `target` is replaced only if finpuds wrote it and it is unchanged, or with `overwrite`.
    Data files have no room for a mark, so the hashes of what was written are kept in the cache folder.
    """
    written = cache_folder("written")
    if target.is_dir():
        raise FinpudsError(f"{target} is a folder; name a file to write")
    if target.exists():
        if any(path.exists() and target.samefile(path) for path in inputs):
            raise FinpudsError(f"{target} is also the input; name another file to write")
        if not (overwrite or target.stat().st_size == 0 or (written / file_hash(target)).exists()):
            raise FinpudsError(
                f"{target} exists, and finpuds did not write it or it was edited since; "
                "name another file, or pass --overwrite"
            )
    with atomic(target) as scratch:
        try:
            yield scratch
        except FinpudsError as error:
            raise FinpudsError(str(error).replace(str(scratch), str(target))) from None
        written.mkdir(parents=True, exist_ok=True)
        (written / file_hash(scratch)).touch()
