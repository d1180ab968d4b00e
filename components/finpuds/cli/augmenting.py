"""The command that writes augmented copies."""

from pathlib import Path
from typing import Annotated, Any

import typer

from finpuds.cli import options as o
from finpuds.cli.display import printable


@o.reads_data
def augment(
    source: o.Source,
    lang: o.Lang,
    out: Annotated[Path | None, typer.Argument(metavar="OUT", help="The file to write.")] = None,
    policy: o.Policy = None,
    copies: Annotated[int | None, typer.Option(min=0, metavar="N", help="Copies of each text.")] = None,
    seed: o.Seed = 0,
    preview: Annotated[bool, typer.Option("--preview", help="Show examples, and write nothing.")] = False,
    overrides: o.Overrides = None,
    label_map: Annotated[
        str | None,
        typer.Option(metavar="OURS=THEIRS,...", help="What the labels stand for, as in NAVN=PER,FIRMA=ORG."),
    ] = None,
    overwrite: o.Overwrite = False,
    code: o.Code = None,
    **reading: Any,
) -> None:
    """Write the originals and their augmented copies."""
    arguments = o.for_api(locals())
    del arguments["preview"]
    if out is None and not preview:
        raise typer.BadParameter("name a file to write, or pass --preview", param_hint="OUT")
    from finpuds import api

    if not preview:
        print(f"Wrote {api.augment(**arguments):,} documents, originals included, to {out}")
        return
    changes = api.preview(
        **{name: value for name, value in arguments.items() if name not in ("out", "overwrite")}
    )
    for change in changes:
        for sign, colour, pieces, label in (
            ("-", "red", change.before, change.label_before),
            ("+", "green", change.after, change.label_after),
        ):
            if not pieces:
                continue
            text = "".join(
                typer.style(printable(p.text), fg=colour, bold=True) if p.changed else printable(p.text)
                for p in pieces
            )
            typer.echo(f"{sign} {text.rstrip()}" + (f"  [{printable(label)}]" if label else ""))
        typer.echo()
    if not changes:
        print("This policy changes none of these texts.")
