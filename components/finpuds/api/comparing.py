"""Measuring whether a change to the training data helped."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any, Unpack

from finpuds.api.inputs import Data, File, Reading, compute_on, data_files, name_of
from finpuds.encoders.cache import trimmed_afterwards
from finpuds.formats import ReadOptions, blank
from finpuds.runs.folder import run_folder
from finpuds.tasks.label_maps import LabelMap, check_label_map, parse_label_map

# Each function imports its own layers, so that `convert` does not wait for cleanlab or transformers.
if TYPE_CHECKING:
    from finpuds.experiment.results import Comparison


def compare(
    source: Data,
    *,
    test: Data,
    lang: str,
    out: File,
    dev: "Data | None" = None,
    policies: File | Sequence[File] = (),
    extra: "Data | Sequence[Data]" = (),
    corrected: "Data | Sequence[Data]" = (),
    proofread: bool = False,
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
    label_map: str | LabelMap | None = None,
    overrides: Mapping[str, Any] | None = None,
    gpu_id: int = -1,
    workers: int | None = None,
    scheduler: str | None = None,
    code: Sequence[File] = (),
    **reading: Unpack[Reading],
) -> "Comparison":
    """Train a baseline and each variant with the same seeds, and say which helps on the test data.

    The baseline is trained on `source` as it is. With no variant named, the task's default policy is tried.

    Args:
        source: The training data: a file, a DataFrame or Docs, as all the data here may be.
        test: The data that every model is scored on. Its near-duplicates are left out of training.
        lang: The language's code.
        out: The folder for `report.html` and `comparison.json`. Trainings that are finished there are reused.
        dev: The data that chooses checkpoints and variants. By default it is a fifth of `source`, or a third
            of `test` if `save` is to choose among `corrected` data, which a part of `source` cannot judge.
        policies: A variant each: `source` with augmentation by this shipped policy or policy file.
        extra: A variant each: `source` together with this data.
        corrected: A variant each: this data in place of `source`.
        proofread: A variant: the model mends misspelt words before it reads a text.
        negation: A variant: what is best on dev, together with generated negation sentences.
        negation_file: Templates for those sentences, in place of the shipped Danish ones.
        seeds: How many times each variant is trained.
        stress: The stress tests to run, or `["none"]`. By default all that apply.
        curve: Shares of `source` to train on as well, for a learning curve.
        search: Minutes to spend searching for a policy, which becomes a variant.
        save: Write the variant that is best on dev to `out/model-best`.
        config: A shipped config's name, or a file.
        encoder: A pretrained model's name or folder, in place of the config's.
        seed: The first seed, which also draws the dev data.
        clean: Lower-case the texts, and remove links, @mentions, hashtags and punctuation.
        label_map: What the policies call the data's labels, as in "NAVN=PER,FIRMA=ORG".
        overrides: Dotted keys of the config to set. Those that begin with "vars." go to the policies.
        gpu_id: The GPU to train on, or -1. With `scheduler`, only the cluster's workers need to have it.
        workers: How many models to train at once.
        scheduler: The address of a Dask cluster to train on.
        code: Python files that register functions.
        reading: How to read the data; see `finpuds.api`.

    Returns:
        The scores and verdicts. `conclusion` has them in a sentence, and `to_frame()` as a table.

    Example:
        >>> result = compare(
        ...     "corpus/sample/ner.conll", test="corpus/sample/ner_test.conll", lang="da", out="comparison",
        ...     policies=["light"], config="cnn", seeds=1, stress=["none"], workers=1,
        ...     overrides={"training.max_steps": 2, "training.eval_frequency": 2},
        ... )
        >>> result.conclusion
        "We can't tell whether augmentation with “light” helps."
        >>> result.to_frame().variant.tolist()
        ['baseline', 'light']
    """
    from finpuds.experiment.comparison import MODEL, POLICY, Experiment, Plan
    from finpuds.experiment.data import ComparedData, Files
    from finpuds.report.comparison import write_comparison_page
    from finpuds.training.config import Recipe

    named = [str(policies)] if isinstance(policies, str | PathLike) else list(map(str, policies))
    templates = Path(negation_file) if negation_file else None
    plan = Plan(named, seeds, negation, templates, stress, curve, search, proofread)
    names = parse_label_map(label_map)
    recipe = Recipe(lang, name_of(config), encoder, None, seed, clean, overrides or {}, label_map=names)
    compute, nlp = compute_on(workers, gpu_id, scheduler, code), blank(lang)
    results = ["comparison.json", "report.html"]
    if search:
        results.append(POLICY)
    if save:
        results.append(MODEL)
    with data_files() as given:
        files = Files(
            train=given.path(source, "train"),
            test=given.path(test, "test"),
            dev=None if dev is None else given.path(dev, "dev"),
            extra=given.paths(extra, "extra"),
            corrected=given.paths(corrected, "corrected"),
            shown=given.shown,
        )
        data = ComparedData(files, nlp, ReadOptions(**reading), recipe, choosing=save)
        check_label_map(names, data.task.labels)
        with run_folder(Path(out), "comparison", results=results) as folder, trimmed_afterwards():
            experiment = Experiment(data, nlp, recipe, plan, folder.work, compute)
            result = experiment.run()
            with folder.publish(inputs=files.paths, recipe=asdict(recipe), plan=asdict(plan)) as staging:
                result.write(staging / "comparison.json")
                write_comparison_page(result, staging / "report.html")
                experiment.write_choices(result, staging, model=save)
            experiment.trainer.tidy()
    return result
