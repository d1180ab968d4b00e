"""Training and running a pipeline."""

import json
from collections.abc import Mapping, Sequence
from contextlib import nullcontext
from pathlib import Path
from typing import TYPE_CHECKING, Any, Unpack

from finpuds import formats
from finpuds.api.inputs import Data, File, Reading, compute_on, counted, data_files, frame_of, name_of
from finpuds.formats import BareLanguage, ReadOptions
from finpuds.runs.outputs import output_file
from finpuds.tasks import Scores
from finpuds.tasks.label_maps import LabelMap, parse_label_map

if TYPE_CHECKING:
    from pandas import DataFrame

# Each function imports its own layers, so that `convert` does not wait for those of training.


def train(
    source: Data,
    *,
    lang: str,
    out: File,
    dev: "Data | None" = None,
    config: File | None = None,
    policy: File | None = None,
    label_map: str | LabelMap | None = None,
    encoder: str | None = None,
    seed: int = 0,
    clean: bool = False,
    overrides: Mapping[str, Any] | None = None,
    gpu_id: int = -1,
    workers: int | None = None,
    code: Sequence[File] = (),
    **reading: Unpack[Reading],
) -> Scores:
    """Train a text classifier or an entity recogniser, and write it to `out/model-best`.

    Args:
        source: The labelled data, which also decides the task.
        lang: The language's code, such as "da".
        out: The folder to write.
        dev: Labelled data that chooses the checkpoint. By default a fifth of `source` is set aside.
        config: A spaCy config file, or the name of a shipped one. By default "frozen".
        policy: How to augment the training data: a file, or a shipped name. By default it is not.
        label_map: What the policy calls the data's labels, as "NAVN=PER,FIRMA=ORG" or a mapping.
        encoder: The name or folder of a Hugging Face model, in place of the config's own.
        seed: Seeds the split, the copies and the training.
        clean: Lower-case the texts, and remove links, @mentions, hashtags and punctuation.
        overrides: Dotted keys of the config to set, as in `{"settings.epochs": 5}`.
        gpu_id: The GPU to use, or -1 for the CPU.
        workers: How many cores encode the texts; by default all.
        code: Python files that register functions.
        **reading: How to read the data; see `finpuds.api`.

    Returns:
        The scores on the dev data. `to_frame()` gives each label's as a DataFrame.

    >>> scores = train("corpus/sample/sentiment_test.csv", lang="da", out="model", config="student",
    ...                overrides={"training.max_steps": 10})
    >>> list(scores.to_frame().index)
    ['negativ', 'neutral', 'positiv']
    """
    from finpuds.training.config import Recipe
    from finpuds.training.model_folder import train_model

    names = parse_label_map(label_map)
    recipe = Recipe(
        lang, name_of(config), encoder, name_of(policy), seed, clean, overrides or {}, label_map=names
    )
    with data_files() as files:
        paths = [files.path(source, "source"), *([] if dev is None else [files.path(dev, "dev")])]
        compute = compute_on(workers, gpu_id, code=code)
        return train_model(paths, ReadOptions(**reading), recipe, Path(out), compute)


def evaluate(
    model: File,
    source: Data,
    *,
    json_path: File | None = None,
    label_map: str | LabelMap | None = None,
    overwrite: bool = False,
    gpu_id: int = -1,
    code: Sequence[File] = (),
    **reading: Unpack[Reading],
) -> Scores:
    """Score a pipeline on labelled data.

    Args:
        model: The folder or name of any spaCy pipeline that gives entities or text categories.
        source: The labelled data.
        json_path: A file to write the scores to as well.
        label_map: What the pipeline calls the data's labels, as "NAVN=PER,FIRMA=ORG" or a mapping.
        overwrite: Let `json_path` replace a file that finpuds did not write.
        gpu_id: The GPU to use, or -1 for the CPU.
        code: Python files that register functions.
        **reading: How to read the data; see `finpuds.api`.

    Returns:
        The overall scores by name, and each label's under "per_class" and from `to_frame()`.

    >>> evaluate("da_core_news_md", "corpus/sample/ner_test.conll")["entity_f1"] > 0.5
    True
    """
    from finpuds.training.datasets import task_in
    from finpuds.training.evaluating import evaluate_pipeline
    from finpuds.training.predicting import known_labels, load_pipeline

    compute_on(gpu_id=gpu_id, code=code).activate()
    with data_files() as files:
        path = files.path(source, "source")
        with (
            output_file(Path(json_path), inputs=[path], overwrite=overwrite)
            if json_path
            else nullcontext() as file
        ):
            nlp = load_pipeline(Path(model))
            names, language = parse_label_map(label_map), BareLanguage(nlp.lang, nlp.vocab)
            known = known_labels(nlp) | names.keys()
            dataset = formats.read(path, language, ReadOptions(**reading), known_labels=known)
            docs = counted(dataset, "Evaluating")
            scores = evaluate_pipeline(nlp, docs, task_in(dataset), names)
            if file:
                file.write_text(json.dumps(scores, indent=1, ensure_ascii=False), encoding="utf-8")
    return scores


def predict(
    model: File,
    source: Data,
    out: File | None = None,
    *,
    overwrite: bool = False,
    gpu_id: int = -1,
    code: Sequence[File] = (),
    **reading: Unpack[Reading],
) -> "DataFrame | None":
    """Add a pipeline's predictions to a table, as the columns "prediction" and "prob_" with each label.

    Args:
        model: The folder or name of any spaCy pipeline that gives entities or text categories.
        source: The texts, with or without labels.
        out: The file to write. One that is no table, such as CoNLL, gets the predictions as its labels.
        overwrite: Replace `out` even if finpuds did not write it.
        gpu_id: The GPU to use, or -1 for the CPU.
        code: Python files that register functions.
        **reading: How to read the data; see `finpuds.api`.

    Returns:
        With no `out`, the table as a DataFrame. A DataFrame that was given keeps its index and types.

    >>> import pandas as pd
    >>> predict("da_core_news_md", pd.DataFrame({"text": ["Hun bor i Aarhus"]}))["prediction"][0]
    ['O', 'O', 'O', 'B-LOC']
    """
    from finpuds.training.predicting import load_pipeline, write_predictions

    compute_on(gpu_id=gpu_id, code=code).activate()
    with data_files() as files:
        path, table = files.path(source, "source"), files.folder / "predictions.jsonl"
        with (
            output_file(Path(out), inputs=[path], overwrite=overwrite) if out else nullcontext(table) as file
        ):
            nlp = load_pipeline(Path(model))
            # Labels are only passed on, so nothing that is amiss with them is a reason to stop.
            language = BareLanguage(nlp.lang, nlp.vocab)
            dataset = formats.read(path, language, ReadOptions(**reading), lenient=True)
            write_predictions(nlp, dataset, counted(dataset, "Predicting"), file)
        return None if out else frame_of(table, like=source)
