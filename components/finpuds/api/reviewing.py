"""Deciding on suspected errors, and correcting the data."""

from pathlib import Path
from typing import TYPE_CHECKING, Unpack

from finpuds.api.inputs import File, Reading
from finpuds.formats import ReadOptions
from finpuds.runs.outputs import output_file

# Each function imports its own layers, so that `convert` does not wait for cleanlab or transformers.
if TYPE_CHECKING:
    from finpuds.audit.decisions.apply import Applied


def apply(
    source: File,
    decisions: File,
    out: File,
    *,
    overwrite: bool = False,
    **reading: Unpack[Reading],
) -> "Applied":
    """Write `source` to `out` with the accepted corrections, and nothing else changed."""
    from finpuds.audit.decisions.apply import apply_decisions

    with output_file(Path(out), inputs=[Path(source), Path(decisions)], overwrite=overwrite) as scratch:
        return apply_decisions(Path(source), Path(decisions), scratch, ReadOptions(**reading))
