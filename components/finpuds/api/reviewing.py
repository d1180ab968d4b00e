"""Deciding on suspected errors, and correcting the data."""

import webbrowser
from collections.abc import Mapping, Sequence
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any, Unpack, overload

from finpuds import formats
from finpuds.api.inputs import Data, DataFiles, File, Reading, data_files, frame_of
from finpuds.runs.outputs import output_file

# Each function imports its own layers, so that `convert` does not wait for cleanlab or transformers.
if TYPE_CHECKING:
    from pandas import DataFrame

    from finpuds.audit.decisions.apply import Applied
    from finpuds.report.review.server import ReviewServer


def review(folder: File, *, port: int = 0, browser: bool = True) -> "ReviewServer":
    """Serve an audit's review page, which saves each decision to the audit folder at once.

    Args:
        folder: An audit folder.
        port: The port on 127.0.0.1 to listen on. With 0, a free one is chosen.
        browser: Whether to open the page in a web browser.

    Returns:
        The server, which runs in the background until its `close()`, or until Python exits.
        Its `url` opens the page.

    >>> from finpuds import api
    >>> data = "corpus/sample/sentiment_test.csv"
    >>> _ = api.audit(data, lang="da", out="audit", opinion=data)
    >>> with api.review("audit", browser=False) as server:
    ...     server.url
    'http://127.0.0.1:.../?token=...'
    """
    from finpuds.report.review.server import ReviewServer

    server = ReviewServer(Path(folder), port)
    if browser:
        webbrowser.open(server.url)
    return server


@overload
def apply(
    source: Data,
    decisions: "Data | Sequence[Data]",
    out: File,
    *,
    overwrite: bool = False,
    **reading: Unpack[Reading],
) -> "Applied": ...
@overload
def apply(source: Data, decisions: "Data | Sequence[Data]", **reading: Unpack[Reading]) -> "DataFrame": ...
def apply(
    source: Data,
    decisions: "Data | Sequence[Data]",
    out: File | None = None,
    *,
    overwrite: bool = False,
    **reading: Unpack[Reading],
) -> "Applied | DataFrame":
    """Give the data the labels that reviewers decided on, and change nothing else.

    Args:
        source: The audited data: a file, a DataFrame or Docs. It may have been corrected or edited since.
        decisions: An audit folder, the review page's export, a table of issues with its `decision` column
            filled in, or a list of these. Where two of them disagree, `FinpudsError` is raised.
        out: The file to write, in the format of `source` if that is a file.
        overwrite: Whether to replace a file that finpuds did not write.
        **reading: How to read `source`, where that is not as the audit read it.

    Returns:
        How many places were `changed`, `rejected` and so on; with no `out`, the corrected data.

    >>> import pandas as pd
    >>> from finpuds import api
    >>> data = pd.DataFrame({"text": ["god", "fin", "slem", "grim"], "label": ["ros", "ris", "ris", "ris"]})
    >>> _ = api.audit(data, lang="da", out="audit", opinion=data.assign(label=["ros", "ros", "ris", "ris"]))
    >>> issues = pd.read_csv("audit/issues.csv").assign(decision="accept")
    >>> api.apply(data, issues)["label"].tolist()
    ['ros', 'ros', 'ris', 'ris']
    """
    from finpuds.audit.decisions.apply import apply_decisions, record

    with data_files() as files:
        path, sources = files.path(source), files.paths(decisions, "decisions")
        if out is None:
            return _corrected_frame(source, path, sources, files, reading)
        with output_file(Path(out), inputs=[path, *sources], overwrite=overwrite) as scratch:
            if isinstance(source, str | PathLike) or scratch.suffix == path.suffix:
                applied = apply_decisions(path, sources, scratch, reading)
            else:
                applied = apply_decisions(path, sources, corrected := path.with_stem("corrected"), reading)
                formats.write(_read(corrected, sources, reading), scratch)
        record(applied, sources, Path(out))
    return applied


def _read(path: Path, sources: list[Path], reading: Mapping[str, Any]) -> formats.Dataset:
    from finpuds.audit.decisions.apply import options_for

    return formats.read(path, formats.BareLanguage("xx"), options_for(sources, reading))


def _corrected_frame(
    source: Any, path: Path, sources: list[Path], files: DataFiles, reading: Mapping[str, Any]
) -> "DataFrame":
    import pandas as pd

    from finpuds.audit.decisions.apply import apply_decisions

    apply_decisions(path, sources, corrected := files.folder / f"corrected{path.suffix}", reading)
    if not isinstance(source, pd.DataFrame):
        return pd.DataFrame(formats.to_rows(_read(corrected, sources, reading)))
    # Only the changed cells are taken from the file, so that the index and the other columns stay as they are.
    frame, before, after = source.copy(), frame_of(path), frame_of(corrected)
    names = {str(name): name for name in source.columns}
    for column in after.columns:
        old = before[column] if column in before else pd.Series(None, before.index)
        if (changed := (after[column].map(repr) != old.map(repr)).to_numpy()).any():
            name = names.get(str(column), column)
            own = frame.get(name, old)
            cells = [
                new if differs else cell
                for cell, new, differs in zip(own, after[column], changed, strict=True)
            ]
            frame[name] = pd.Series(cells, frame.index, dtype=_dtype_for(own, cells))
    return frame


def _dtype_for(column: Any, cells: list[Any]) -> Any:
    """Keep a column's type, with room for a category that it did not have."""
    if column.dtype == "category":
        return column.cat.add_categories(sorted(set(cells) - {*column.cat.categories, *column})).dtype
    return column.dtype
