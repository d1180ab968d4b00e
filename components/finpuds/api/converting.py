"""Converting between file formats."""

from pathlib import Path
from typing import Unpack

from finpuds import formats
from finpuds.api.inputs import File, Reading, counted
from finpuds.formats import BareLanguage, ReadOptions
from finpuds.runs.outputs import output_file

# Each function imports its own layers, so that `convert` does not wait for cleanlab or transformers.


def convert(
    source: File,
    out: File,
    *,
    lang: str,
    overwrite: bool = False,
    **reading: Unpack[Reading],
) -> int:
    """Write a dataset in the format that `out`'s extension names, and return its number of Docs."""
    with output_file(Path(out), inputs=[Path(source)], overwrite=overwrite) as scratch:
        dataset = formats.read(source, BareLanguage(lang), ReadOptions(**reading))
        return formats.write(counted(dataset, "Converting"), scratch)
