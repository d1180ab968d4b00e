"""The options that commands share. Their names are those of the API's arguments."""

import inspect
import json
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Annotated, Any, TypeVar

from typer import Argument, BadParameter, Option

Source = Annotated[Path, Argument(metavar="IN", help="A table, a token file, a tool's export or a DocBin.")]
OutFile = Annotated[Path, Argument(metavar="OUT", help="The file to write; its extension says the format.")]
Model = Annotated[Path, Argument(metavar="MODEL", help="A trained pipeline's folder or name.")]
OutFolder = Annotated[Path, Option("--out", metavar="DIR", help="The folder to write.")]
Lang = Annotated[str, Option("--lang", metavar="L", help="The language's code, such as da or en.")]
Seed = Annotated[int, Option(min=0, max=2**31)]
Config = Annotated[
    str | None,
    Option(
        metavar="C",
        help="A .cfg file, or frozen (the default), quick, tuned, transformer or student; for entities also "
        "thorough or cnn, and for categories vectors.",
    ),
]
Policy = Annotated[
    str | None, Option(metavar="P", help="A .cfg file, or a shipped policy such as ner or light.")
]
Encoder = Annotated[str | None, Option(metavar="NAME", help="A Hugging Face model's name, or its folder.")]
Clean = Annotated[
    bool, Option("--clean", help="Lower-case; remove links, @mentions, hashtags and punctuation.")
]
Overrides = Annotated[
    list[str] | None, Option("--set", metavar="KEY=VALUE", help="Change a setting, as in settings.epochs=5.")
]
Overwrite = Annotated[bool, Option("--overwrite", help="Replace a file that finpuds did not write.")]
GpuId = Annotated[int, Option("--gpu-id", "-g", help="The GPU to use, or -1 for the CPU.")]
Workers = Annotated[int | None, Option(min=1, help="Jobs at once; by default one per core.")]
Scheduler = Annotated[str | None, Option(metavar="ADDRESS", help="Run the jobs on this Dask cluster.")]
Code = Annotated[list[Path] | None, Option("--code", "-c", help="A Python file that registers functions.")]
LabelMap = Annotated[
    str | None, Option(metavar="OURS=THEIRS,...", help="What the other side calls the data's labels.")
]

_READING = {
    "text_column": Option(metavar="NAME", help="The column with the text or tokens."),
    "label_column": Option(
        metavar="NAME", help="The column with the labels, or a column of 0 and 1 per category: A,B,C."
    ),
    "format": Option(metavar="NAME", help="The file's layout, where finpuds cannot tell."),
    "tag_names": Option(metavar="A,B,...", help="The names of numbered tags or labels, from number 0."),
    "span_group": Option(metavar="KEY", help="Read this group of doc.spans as the entities."),
    "annotators": Option(metavar="A,B,...", help="The columns that each hold one annotator's labels."),
    "annotator_column": Option(metavar="NAME", help="The column that says who labelled each row."),
}

Command = TypeVar("Command", bound=Callable[..., None])


def reads_data(command: Command) -> Command:
    """Give a command the options that say how to read a file. They arrive in its `**reading`."""
    *own, _ = inspect.signature(command).parameters.values()
    shared = [
        inspect.Parameter(
            name, inspect.Parameter.KEYWORD_ONLY, default=None, annotation=Annotated[str | None, option]
        )
        for name, option in _READING.items()
    ]
    setattr(command, "__signature__", inspect.Signature([*own, *shared]))  # noqa: B010
    return command


def for_api(arguments: dict[str, Any]) -> dict[str, Any]:
    """Turn a command's `locals()` into keyword arguments. What was not given is left to the API's default."""
    arguments = {**arguments, **arguments.get("reading", {}), "reading": None}
    given = {name: value for name, value in arguments.items() if value not in (None, "")}
    for listed in given.keys() & {"tag_names", "annotators"}:
        given[listed] = tuple(name.strip() for name in given[listed].split(","))
    if "overrides" in given:
        given["overrides"] = dict(map(_setting, given["overrides"]))
    return given


def _setting(text: str) -> tuple[str, object]:
    key, equals, value = text.partition("=")
    if not equals:
        raise BadParameter(f'"{text}" must be KEY=VALUE', param_hint="--set")
    with suppress(ValueError):
        return key, json.loads(value)
    return key, value
