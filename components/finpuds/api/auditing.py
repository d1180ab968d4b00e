"""Finding label errors."""

from collections.abc import Mapping, Sequence
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any, Unpack

from finpuds.api.inputs import Data, DataFiles, File, Reading, compute_on, name_of
from finpuds.formats import ReadOptions
from finpuds.runs.folder import WORK
from finpuds.tasks.label_maps import LabelMap, parse_label_map

# Each function imports its own layers, so that `convert` does not wait for cleanlab or transformers.
if TYPE_CHECKING:
    from finpuds.audit.export.arrays import AuditArrays
    from finpuds.audit.results import Audit


def audit(
    sources: "Data | Sequence[Data]",
    *,
    lang: str,
    out: File,
    folds: int = 5,
    config: File | None = None,
    encoder: str | None = None,
    seed: int = 0,
    group_by: str | None = None,
    classes: Sequence[str] | None = None,
    keep_bio: bool = False,
    probs: File | None = None,
    opinion: "Data | Sequence[Data] | None" = None,
    label_map: str | LabelMap | None = None,
    decisions: File | Sequence[File] = (),
    overrides: Mapping[str, Any] | None = None,
    gpu_id: int = -1,
    workers: int | None = None,
    scheduler: str | None = None,
    code: Sequence[File] = (),
    **reading: Unpack[Reading],
) -> "Audit":
    """Rank the suspected label errors of a dataset, and write the audit folder `out`.

    Args:
        sources: A file, a DataFrame or Docs, or a list of these with the same kind of labels.
        lang: The language's code.
        out: The folder to write. Decisions that it holds are kept and learnt from.
        folds: How many parts the data is cut into. Each is scored by a model trained on the others.
        config: A shipped config's name, or any spaCy config with `ner` or `textcat`.
        encoder: A pretrained model's name or folder, in the place of the config's.
        seed: Seeds the folds and the training.
        group_by: "document" or a column's name, to keep each document or value in one fold.
        classes: The exported columns in their order; entity types that are left out are dropped. With
            `probs`, the names of that file's columns.
        keep_bio: Export B- and I- apart.
        probs: A file of your own out-of-sample probabilities, or an audit folder. Nothing is trained.
        opinion: Another labelling of the same texts, or a list of them: a trained pipeline's name or folder,
            the output of `predict`, or labelled data. Alone it trains nothing. With `config`, `encoder` or
            `probs` it joins their evidence.
        label_map: What the opinion calls the data's labels, as "NAVN=PER" or `{"NAVN": "PER"}`.
        decisions: Files or folders of earlier decisions, besides those in `out`.
        overrides: Dotted keys to set in the config, as in `{"settings.epochs": 5}`.
        gpu_id: The GPU to use, or -1 for the CPU.
        workers: Jobs at once; by default one per core.
        scheduler: The address of a Dask cluster to run the jobs on.
        code: Python files that register functions for the config.
        **reading: How to read the data, `annotators` and `annotator_column` included; see `finpuds.api`.

    Returns:
        The result, with `issues`, `consensus` and `annotators` as DataFrames.

    >>> import pandas as pd
    >>> ours = pd.DataFrame({"text": ["Skønt", "Elendigt", "Fint"], "label": ["god", "god", "god"]})
    >>> ours.loc[3] = "Rædsomt", "dårlig"
    >>> theirs = ours.assign(label=["god", "dårlig", "god", "dårlig"])
    >>> result = audit(ours, lang="da", out="audit", opinion=theirs)
    >>> result.issues[["text", "given", "suggested"]].values.tolist()
    [['Elendigt', 'god', 'dårlig']]
    """
    from finpuds.audit.running import AuditPlan, ReviewWriter, run_audit
    from finpuds.report.review import FILES, write_review
    from finpuds.training.config import Recipe

    files = DataFiles(Path(out, WORK))  # they stay, so that the review can write the corrected data
    plan = AuditPlan(
        Recipe(lang, name_of(config), encoder, seed=seed, overrides=overrides or {}, audit=True),
        ReadOptions(**reading),
        compute_on(workers, gpu_id, scheduler, code),
        folds=folds,
        group_by=group_by,
        classes=classes,
        keep_bio=keep_bio,
        probs=None if probs is None else Path(probs),
        opinions=[] if opinion is None else [str(path) for path in files.paths(opinion, "opinion")],
        label_map=parse_label_map(label_map),
        decisions=[Path(decisions)] if isinstance(decisions, str | PathLike) else [*map(Path, decisions)],
    )
    return run_audit(files.paths(sources), Path(out), plan, ReviewWriter(FILES, write_review))


def load_audit(folder: File) -> "AuditArrays":
    """Return an audit's `labels`, `pred_probs`, `tokens` and `classes`, as cleanlab takes them.

    Args:
        folder: The folder that `audit` wrote.

    >>> data = "corpus/sample/sentiment_test.csv"
    >>> _ = audit(data, lang="da", out="audit", opinion=data)
    >>> load_audit("audit").pred_probs.shape
    (90, 3)
    """
    from finpuds.audit.export.arrays import read_arrays

    return read_arrays(Path(folder))
