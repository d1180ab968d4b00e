"""The commands for deciding on suspected errors, and correcting the data."""

from pathlib import Path
from typing import Annotated, Any

from typer import Argument

from finpuds.cli import options as o


@o.reads_data
def apply(
    source: o.Source,
    decisions: Annotated[
        Path, Argument(metavar="DECISIONS", help="The review page's export, or issues.csv with decisions.")
    ],
    out: Annotated[Path, Argument(metavar="OUT", help="The corrected file, in IN's format.")],
    overwrite: o.Overwrite = False,
    **reading: Any,
) -> None:
    """Write IN with the accepted corrections, and nothing else changed."""
    arguments = o.for_api(locals())
    from finpuds import api

    applied = api.apply(**arguments)
    print(f"Wrote {out} with {applied.changed:,} corrections; {applied.rejected:,} were rejected.")
    if applied.already_changed:
        print(f"{applied.already_changed:,} more were in {source} already.")
    if applied.other_files:
        print(f"{applied.other_files:,} accepted corrections are for the audit's other files.")
