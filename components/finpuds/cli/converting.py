"""The command that converts between file formats."""

from typing import Any

from finpuds.cli import options as o


@o.reads_data
def convert(
    source: o.Source,
    out: o.OutFile,
    lang: o.Lang,
    overwrite: o.Overwrite = False,
    **reading: Any,
) -> None:
    """Convert a dataset to CSV, TSV, xlsx, JSONL, Parquet, CoNLL, CoNLL-U or DocBin."""
    arguments = o.for_api(locals())
    from finpuds import api

    print(f"Wrote {api.convert(**arguments):,} documents to {out}")
