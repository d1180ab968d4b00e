"""The commands for deciding on suspected errors, and correcting the data."""

import webbrowser
from contextlib import suppress
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from finpuds.cli import options as o
from finpuds.cli.display import printable


def review(
    folder: Annotated[Path, Argument(metavar="DIR", help="An audit folder.")],
    port: Annotated[int, Option(min=0, max=65535, help="The port on 127.0.0.1; with 0, a free one.")] = 0,
    browser: Annotated[bool, Option(help="Open the page in a web browser.")] = True,
) -> None:
    """Review an audit's issues in a browser, with each decision saved to DIR at once."""
    from finpuds import api

    with suppress(KeyboardInterrupt), api.review(folder, port=port, browser=False) as server:
        print(f"Review at {server.url}")
        print(printable(f"Each decision is saved in {folder}. Stop with Ctrl+C."), flush=True)
        if browser:
            webbrowser.open(server.url)
        server.wait()


@o.reads_data
def apply(
    source: o.Source,
    decisions: Annotated[
        list[Path],
        Argument(
            metavar="DECISIONS",
            help="An audit folder, the review page's export, or issues.csv with decisions; or several of these.",
        ),
    ],
    out: Annotated[Path, Argument(metavar="OUT", help="The corrected file, in IN's format.")],
    overwrite: o.Overwrite = False,
    **reading: Any,
) -> None:
    """Write IN with the labels that reviewers decided on, and nothing else changed."""
    arguments = o.for_api(locals())
    from finpuds import api

    for line in api.apply(**arguments).report(source, out):
        print(printable(line))
