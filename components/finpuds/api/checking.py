"""Looking at a dataset with no training."""

from contextlib import ExitStack
from pathlib import Path
from typing import TYPE_CHECKING, Unpack

from finpuds.api.inputs import Data, File, Reading, data_files
from finpuds.formats import ReadOptions
from finpuds.runs.outputs import output_file

if TYPE_CHECKING:
    from finpuds.checks.findings import DatasetCheck


def check(
    source: Data,
    *,
    lang: str,
    test: "Data | None" = None,
    json_path: File | None = None,
    overwrite: bool = False,
    **reading: Unpack[Reading],
) -> "DatasetCheck":
    """Find what is wrong with a dataset in seconds, with no training and no download.

    Args:
        source: The data: a file, a DataFrame or Docs.
        lang: The language's code. Texts in another are reported, unless it is "xx".
        test: Test data, to look for its texts and labels in `source`.
        json_path: A file to write the result to, with every place of every finding.
        overwrite: Replace that file even if finpuds did not write it.
        reading: How to read the data; see `finpuds.api`.

    Returns:
        The label counts and the findings. `serious` is what `--strict` goes by, and `to_frame()` gives a row
        for each place.

    Example:
        >>> import pandas as pd
        >>> data = pd.DataFrame({"text": ["Fin film", "Øv", "fin film!"], "label": ["god", "skidt", "skidt"]})
        >>> result = check(data, lang="da")
        >>> result.serious, result.counts
        (True, {'conflicting_duplicates': 1, 'rare_labels': 2})
        >>> result.to_frame().detail[0]
        'skidt; but line 1 has god'
    """
    from finpuds.checks.files import check_files

    with data_files() as given, ExitStack() as outputs:
        path, test_path = given.path(source), None if test is None else given.path(test, "test")
        inputs = [path] if test_path is None else [path, test_path]
        scratch = None
        if json_path is not None:  # a file that may not be replaced is reported before the work
            scratch = outputs.enter_context(output_file(Path(json_path), inputs=inputs, overwrite=overwrite))
        result = check_files(path, test_path, lang, ReadOptions(**reading), given.shown)
        if scratch:
            scratch.write_text(result.to_json(), "utf-8", errors="replace")
    return result
