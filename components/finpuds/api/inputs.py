"""The arguments that the API's functions share, and how each becomes what the layers below take."""

import tempfile
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeAlias, TypedDict

import srsly
from spacy.tokens import Doc

from finpuds import formats
from finpuds.errors import FinpudsError
from finpuds.runs.jobs import Compute
from finpuds.runs.progress import progress

if TYPE_CHECKING:
    from pandas import DataFrame

File = str | PathLike[str]
Data: TypeAlias = "File | DataFrame | Iterable[Doc]"


class Reading(TypedDict, total=False):
    """How to read data whose layout is not plain from the file itself; see `finpuds.api`."""

    text_column: str | None
    label_column: str | None
    format: str | None
    tag_names: Sequence[str] | None
    span_group: str | None
    annotators: Sequence[str]
    annotator_column: str | None


@dataclass(frozen=True)
class DataFiles:
    """Gives DataFrames and Docs a file in `folder`, so that they are read and checked as any file is."""

    folder: Path

    def path(self, data: Data, name: str = "data") -> Path:
        """Return the file itself, or a new one called `name`."""
        if isinstance(data, str | PathLike):
            return Path(data)
        self.folder.mkdir(parents=True, exist_ok=True)
        if hasattr(data, "to_json"):
            frame: DataFrame = data
            frame = frame.reset_index() if any(frame.index.names) else frame
            if twice := list(frame.columns[frame.columns.duplicated()]):
                raise FinpudsError(f'the DataFrame has two columns named "{twice[0]}"; rename one')
            path = self.folder / f"{name}.jsonl"
            frame.to_json(
                path,
                orient="records",
                lines=True,
                date_format="iso",
                double_precision=15,
                default_handler=str,
            )
            return path
        docs: list[Any] = [data] if isinstance(data, Doc) or not isinstance(data, Iterable) else list(data)
        for doc in docs:
            if not isinstance(doc, Doc):
                raise FinpudsError(f"expected a file, a DataFrame or Docs, but got {type(doc).__name__}")
        formats.write_docbin(docs, path := self.folder / f"{name}.spacy")
        return path

    def shown(self, path: Path) -> str:
        """Return what a report calls a file: one that was made here goes without its folder."""
        return path.name if path.parent == self.folder else str(path)

    def paths(self, data: "Data | Sequence[Data]", name: str = "data") -> list[Path]:
        """As `path`, for an argument that may also be a list of datasets."""
        if isinstance(data, list | tuple) and not any(isinstance(item, Doc) for item in data):
            return [self.path(item, f"{name}-{number}") for number, item in enumerate(data, 1)]
        return [self.path(data, name)]


@contextmanager
def data_files() -> Iterator[DataFiles]:
    """Yield a `DataFiles` whose folder is deleted afterwards. Errors name its files without the folder."""
    with tempfile.TemporaryDirectory(prefix="finpuds-") as folder:
        try:
            yield DataFiles(Path(folder))
        except FinpudsError as error:
            error.args = (str(error).replace(str(Path(folder, "_"))[:-1], ""),)
            raise


def frame_of(table: Path, like: "Data | None" = None) -> "DataFrame":
    """Return a JSONL file that finpuds wrote as a DataFrame, with every value as it stands there.

    If the file is the DataFrame `like` with more columns, the result is a copy of that with those columns.
    """
    import pandas as pd

    frame = pd.DataFrame(srsly.read_jsonl(table))
    if not isinstance(like, pd.DataFrame) or len(like) != len(frame):
        return frame
    had = {str(name) for name in (*like.columns, *like.index.names)}
    return like.assign(**{name: frame[name].to_numpy() for name in frame if name not in had})


def compute_on(
    workers: int | None = None, gpu_id: int = -1, scheduler: str | None = None, code: Sequence[File] = ()
) -> Compute:
    if workers is not None and workers < 1:
        raise FinpudsError(f"--workers is {workers}; give 1 or more")
    return Compute(workers, gpu_id, scheduler, tuple(Path(path).resolve() for path in code))


def name_of(name_or_path: File | None) -> str | None:
    return None if name_or_path is None else str(name_or_path)


def counted(dataset: formats.Dataset, description: str) -> Iterator[Doc]:
    with progress(description, len(dataset)) as advance:
        for doc in dataset:
            yield doc
            advance(1)
