"""Training a small pipeline on a larger one's labels."""

from collections.abc import Mapping, Sequence
from contextlib import nullcontext
from pathlib import Path
from typing import TYPE_CHECKING, Any, Unpack

from finpuds.api.inputs import Data, File, Reading, compute_on, data_files, name_of
from finpuds.errors import FinpudsError
from finpuds.formats import ReadOptions
from finpuds.runs.outputs import output_file
from finpuds.tasks.label_maps import LabelMap, parse_label_map

if TYPE_CHECKING:
    from finpuds.training.distilling import Distillation


def distill(
    teacher: File,
    texts: "Data | None" = None,
    *,
    out: File,
    gold: "Data | None" = None,
    dev: "Data | None" = None,
    config: File | None = None,
    policy: File | None = None,
    copies: int | None = None,
    label_map: str | LabelMap | None = None,
    export: File | None = None,
    overwrite: bool = False,
    seed: int = 0,
    overrides: Mapping[str, Any] | None = None,
    gpu_id: int = -1,
    code: Sequence[File] = (),
    **reading: Unpack[Reading],
) -> "Distillation":
    """Label texts with a teacher, train a small student on them, and write it to `out/model-best`.

    Args:
        teacher: The folder or name of any spaCy pipeline that gives entities or text categories.
        texts: Texts for the teacher to label. Any labels that they have are ignored.
        out: The folder to write.
        gold: Labelled data. The student trains on it too, and its labels outrank the teacher's.
        dev: Labelled data that chooses the checkpoint and scores both models. By default a fifth of `gold`
            or, with no gold data, of the texts as the teacher labels them.
        config: The student's config: a file, or a shipped name. By default "student".
        policy: How copies are made: a file, or a shipped name. By default the task's own.
        copies: How many copies of each text the teacher labels as well. By default up to 3, the fewer the more
            texts there are.
        label_map: The teacher's names for the gold data's labels, as "NAVN=PER,FIRMA=ORG" or a mapping.
        export: A file to write the texts to, with the teacher's labels and a column that says so.
        overwrite: Let `export` replace a file that finpuds did not write.
        seed: Seeds the split, the copies and the training.
        overrides: Dotted keys of the config to set, as in `{"settings.epochs": 5}`.
        gpu_id: The GPU to use, or -1 for the CPU.
        code: Python files that register functions.
        **reading: How to read the data; see `finpuds.api`.

    Returns:
        Both models' scores, speeds and sizes. `to_frame()` gives them as a DataFrame.

    >>> small = {"training.max_steps": 10, "settings.use_vectors": False}
    >>> result = distill("da_core_news_md", "corpus/sample/ner_test.conll", out="small", overrides=small)
    >>> list(result.to_frame().index)
    ['teacher', 'student']
    """
    from finpuds.training.config import Recipe
    from finpuds.training.distilling import Lessons, distill_model

    if texts is None and gold is None:
        raise FinpudsError("there is nothing to learn from; give texts for the teacher to label, or --gold")
    if copies is not None and copies < 0:
        raise FinpudsError(f"--copies is {copies}; give 0 or more")
    recipe = Recipe("", name_of(config), None, name_of(policy), seed, overrides=overrides or {})
    with data_files() as files:
        given = {"texts": texts, "gold": gold, "dev": dev}
        paths = {name: None if data is None else files.path(data, name) for name, data in given.items()}
        lessons = Lessons(
            **paths, options=ReadOptions(**reading), label_map=parse_label_map(label_map), copies=copies
        )
        inputs = filter(None, paths.values())
        with (
            output_file(Path(export), inputs=inputs, overwrite=overwrite) if export else nullcontext() as file
        ):
            return distill_model(
                str(teacher), lessons, recipe, Path(out), compute_on(None, gpu_id, code=code), file
            )
