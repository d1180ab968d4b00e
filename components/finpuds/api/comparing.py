"""Measuring whether a change to the training data helped."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Any, Unpack

from finpuds.api.inputs import File, Reading, compute_on, name_of
from finpuds.encoders.cache import trimmed_afterwards
from finpuds.formats import ReadOptions, blank
from finpuds.runs.folder import run_folder

# Each function imports its own layers, so that `convert` does not wait for cleanlab or transformers.
if TYPE_CHECKING:
    from finpuds.experiment.results import Comparison


def compare(
    source: File,
    *,
    test: File,
    lang: str,
    out: File,
    dev: File | None = None,
    policies: Sequence[File] = (),
    extra: Sequence[File] = (),
    corrected: Sequence[File] = (),
    negation: bool = False,
    negation_file: File | None = None,
    seeds: int = 5,
    stress: Sequence[str] | None = None,
    curve: Sequence[float] = (),
    search: float | None = None,
    save: bool = False,
    config: File | None = None,
    encoder: str | None = None,
    seed: int = 0,
    clean: bool = False,
    overrides: Mapping[str, Any] | None = None,
    gpu_id: int = -1,
    workers: int | None = None,
    scheduler: str | None = None,
    code: Sequence[File] = (),
    **reading: Unpack[Reading],
) -> "Comparison":
    """Train a baseline and each variant with paired seeds, and write the differences to the folder `out`.

    Each of `policies`, `extra` and `corrected` is a variant; with none, the task's default policy is.
    `negation` adds negation sentences to what is best on dev. `curve` has shares of the training data,
    `search` is a number of minutes, and `save` writes the variant that is best on dev to `out/model-best`.
    """
    from finpuds.experiment.comparison import MODEL, POLICY, Experiment, Plan
    from finpuds.experiment.data import Data, Files
    from finpuds.report.comparison import write_comparison_page
    from finpuds.training.config import Recipe

    templates = Path(negation_file) if negation_file else None
    plan = Plan(list(map(str, policies)), seeds, negation, templates, stress, curve, search)
    files = Files(
        Path(source), Path(test), Path(dev) if dev else None, [*map(Path, extra)], [*map(Path, corrected)]
    )
    recipe = Recipe(lang, name_of(config), encoder, None, seed, clean, overrides or {})
    nlp = blank(lang)
    data = Data(files, nlp, ReadOptions(**reading), recipe)
    results = ["comparison.json", "report.html", *[POLICY] * bool(search), *[MODEL] * save]
    with run_folder(Path(out), "comparison", results=results) as folder, trimmed_afterwards():
        experiment = Experiment(
            data, nlp, recipe, plan, folder.work, compute_on(workers, gpu_id, scheduler, code)
        )
        result = experiment.run()
        with folder.publish(inputs=files.paths, recipe=asdict(recipe), plan=asdict(plan)) as staging:
            result.write(staging / "comparison.json")
            write_comparison_page(result, files.train.name, staging / "report.html")
            experiment.write_choices(result, staging, model=save)
        experiment.trainer.tidy()
    return result
