"""The commands that train and run a pipeline."""

from pathlib import Path
from typing import Annotated, Any

from typer import Option

from finpuds.cli import options as o
from finpuds.cli.display import print_scores


@o.reads_data
def train(
    source: o.Source,
    lang: o.Lang,
    out: o.OutFolder,
    dev: Annotated[Path | None, Option(metavar="F", help="Dev data; by default a fifth of IN.")] = None,
    config: o.Config = None,
    policy: o.Policy = None,
    label_map: o.LabelMap = None,
    encoder: o.Encoder = None,
    seed: o.Seed = 0,
    clean: o.Clean = False,
    overrides: o.Overrides = None,
    gpu_id: o.GpuId = -1,
    workers: o.Workers = None,
    code: o.Code = None,
    **reading: Any,
) -> None:
    """Train a text classifier or an entity recogniser."""
    arguments = o.for_api(locals())
    from finpuds import api

    scores = api.train(**arguments)
    print("On the dev data, which chose the checkpoint:")
    print_scores(scores)
    print(f"Saved the pipeline to {out / 'model-best'}")


@o.reads_data
def evaluate(
    model: o.Model,
    source: o.Source,
    json_path: Annotated[
        Path | None, Option("--json", metavar="F", help="Also write the scores here.")
    ] = None,
    label_map: o.LabelMap = None,
    overwrite: o.Overwrite = False,
    gpu_id: o.GpuId = -1,
    code: o.Code = None,
    **reading: Any,
) -> None:
    """Score a pipeline on labelled data, class by class."""
    arguments = o.for_api(locals())
    from finpuds import api

    print_scores(api.evaluate(**arguments))


@o.reads_data
def predict(
    model: o.Model,
    source: o.Source,
    out: o.OutFile,
    overwrite: o.Overwrite = False,
    gpu_id: o.GpuId = -1,
    code: o.Code = None,
    **reading: Any,
) -> None:
    """Write IN's table with more columns: each text's prediction and probabilities."""
    arguments = o.for_api(locals())
    from finpuds import api

    api.predict(**arguments)
    print(f"Wrote {out}")
