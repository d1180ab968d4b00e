"""Files and folders that appear whole or not at all."""

import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from finpuds.errors import writing_to

SCRATCH_PREFIX = ".finpuds-partial-"


@contextmanager
def atomic(target: Path) -> Iterator[Path]:
    """Yield a scratch path with `target`'s name; the file or folder made there replaces `target`.

    If the block raises, `target` stays as it was.
    """
    with writing_to(target):
        target.parent.mkdir(parents=True, exist_ok=True)
        scratch = Path(tempfile.mkdtemp(prefix=SCRATCH_PREFIX, dir=target.parent))
        try:
            yield (made := scratch / target.name)
            if made.is_file():
                with made.open("rb+") as file:
                    os.fsync(file.fileno())
            elif target.is_dir():
                target.rename(scratch / f"{target.name}.old")  # a rename cannot replace a full folder
            made.replace(target)
        except OSError as error:  # the scratch folder is gone by the time that anyone reads the message
            if str(error.filename).startswith(str(scratch)):
                error.filename = str(target)
            raise
        finally:
            shutil.rmtree(scratch, ignore_errors=True)
