"""Training a small student on a teacher's labels, into a run folder."""

import json
import logging
import time
from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING

from spacy.language import Language
from spacy.tokens import Doc
from spacy.util import is_package
from thinc.api import Config

from finpuds import formats
from finpuds.augment import ORIGIN_COLUMN, augment_for_file, load_policy, policy_for
from finpuds.encoders.cache import trimmed_afterwards
from finpuds.errors import FinpudsError
from finpuds.lexicon import default_pipeline
from finpuds.runs.folder import run_folder
from finpuds.runs.hashing import file_hash, fingerprint, package_versions
from finpuds.runs.jobs import Compute
from finpuds.tasks import Scores, Task, labelled_pieces
from finpuds.tasks.docs import bare
from finpuds.tasks.label_maps import LabelMap
from finpuds.training.config import Recipe, load_config
from finpuds.training.corpus import AS_IT_IS
from finpuds.training.datasets import SPLIT_WORDS, knowing_if_soft, read_labelled, split_train_dev
from finpuds.training.evaluating import evaluate_pipeline
from finpuds.training.fingerprints import resource_hash
from finpuds.training.loop import fit, remove_checkpoints
from finpuds.training.model_folder import MODEL
from finpuds.training.predicting import load_pipeline
from finpuds.training.teaching import Teacher, units_of, unseen

if TYPE_CHECKING:
    from pandas import DataFrame

STUDENT = "student"
RESULTS = "distillation.json"
TIMED_WORDS = 5_000
# With this many real texts, copies that the teacher labels cost time and were not seen to help.
ENOUGH_TEXTS, MOST_COPIES = 3_000, 3

logger = logging.getLogger("finpuds")


@dataclass(frozen=True)
class Lessons:
    """The files to learn from, and how the teacher's part in them is made."""

    texts: Path | None
    gold: Path | None
    dev: Path | None
    options: formats.ReadOptions
    label_map: LabelMap
    copies: int | None

    @property
    def labelled(self) -> list[Path]:
        return [path for path in (self.gold, self.dev) if path]


@dataclass(frozen=True)
class ModelFigures:
    scores: Scores
    words_per_second: float  # of CPU time, on the dev texts
    megabytes: float


@dataclass(frozen=True)
class Distillation:
    """Both models on the dev data, and how many texts or sentences of each kind the student had."""

    measure: str
    unit: str
    dev_is_gold: bool  # if not, it has the teacher's labels, and a score is agreement with the teacher
    counts: dict[str, int]
    teacher: ModelFigures
    student: ModelFigures

    def to_frame(self) -> "DataFrame":
        """Return a row for each model."""
        import pandas as pd

        rows = {
            name: {self.measure: own.scores[self.measure]} | asdict(own)
            for name, own in (("teacher", self.teacher), ("student", self.student))
        }
        return pd.DataFrame.from_dict(rows, orient="index").drop(columns="scores")


def distill_model(
    name: str, lessons: Lessons, recipe: Recipe, out: Path, compute: Compute, export: Path | None
) -> Distillation:
    """`name` is the teacher's, whose language the student gets, whatever the recipe says."""
    compute.activate()
    nlp = load_pipeline(name)
    language = formats.BareLanguage(nlp.lang, nlp.vocab)
    data = read_labelled(lessons.labelled, language, lessons.options) if lessons.labelled else None
    teacher = Teacher.of(nlp, Path(name).as_posix(), data.task if data else None, lessons.label_map)
    task = teacher.task
    gold, dev = (data.files[path] if data and path else [] for path in (lessons.gold, lessons.dev))
    texts = [bare(doc) for doc in gold if not task.is_labelled(doc)]
    if gold and not dev:
        gold, dev = split_train_dev(task, gold, recipe.seed)
    dev = list(labelled_pieces(task, dev, SPLIT_WORDS))
    gold = list(labelled_pieces(task, gold, SPLIT_WORDS))
    if lessons.texts:
        words = sum(map(len, gold))
        options = formats.ReadOptions(lessons.options.text_column)  # the others are about the gold labels
        texts += map(bare, formats.read(lessons.texts, language, options, words_before=words, lenient=True))
    texts, leaks = unseen(*(list(units_of(task, docs)) for docs in (texts, dev, gold)))
    if not (texts or gold):
        raise FinpudsError("there is no text to learn from outside the dev data; add some, or pass --gold")
    policy = recipe.policy or policy_for(task.name, nlp.lang or "xx")
    recipe = replace(recipe, lang=nlp.lang or "xx", config=recipe.config or STUDENT, policy=policy)
    load_config(recipe, task)  # so that a faulty one is reported before the long work
    inputs = [*lessons.labelled, *filter(None, [lessons.texts])]

    with run_folder(out, "distillation", results=[MODEL, RESULTS]) as folder, trimmed_afterwards():
        labelled = _labelled(teacher, texts, "Labelling", folder.work / "texts")
        if export:
            formats.write(labelled, export)
        if not dev:
            labelled, dev = split_train_dev(task, labelled, recipe.seed)
        copies = _copies([*gold, *labelled], nlp, recipe, lessons.copies)
        copies, _ = unseen(copies, list(units_of(task, dev)), [*gold, *labelled])
        copies = _labelled(teacher, copies, "Labelling copies", folder.work / "copies")
        for copy in copies:
            copy.user_data[AS_IT_IS] = True
        taught = [*gold, *labelled, *copies]
        config = _with_vectors(load_config(recipe, knowing_if_soft(task, taught)), recipe)
        formats.write_docbin(taught, train_path := folder.work / "train.spacy")
        formats.write_docbin(dev, dev_path := folder.work / "dev.spacy")
        student = fit(config, train_path, dev_path, compute, checkpoints=folder.work)
        sizes = {"gold": gold, "labelled by the teacher": labelled, "copies": copies, "dev": dev}
        counts = {kind: sum(len(task.unit_bounds(doc)) for doc in docs) for kind, docs in sizes.items()}
        with folder.publish(inputs=inputs, teacher=name, seed=recipe.seed, config=config) as staging:
            student.to_disk(staging / MODEL)
            result = Distillation(
                task.measure,
                task.unit,
                data is not None,
                counts | {"left out": leaks},
                _figures(nlp, dev_path, task, {ours: theirs for theirs, ours in teacher.names.items()}),
                _figures(load_pipeline(staging / MODEL), dev_path, task, {}),
            )
            (staging / RESULTS).write_text(json.dumps(asdict(result), indent=1, ensure_ascii=False), "utf-8")
        train_path.unlink()
        dev_path.unlink()
        remove_checkpoints(folder.work)
    return result


def _with_vectors(config: Config, recipe: Recipe) -> Config:
    """Give the shipped student the word vectors of spaCy's pipeline for its language, if that is installed."""
    if "use_vectors" not in config.get("settings", {}) or "settings.use_vectors" in recipe.overrides:
        return config
    if config["paths"]["vectors"] is None:
        try:
            package = default_pipeline(recipe.lang)
        except FinpudsError:
            return config
        if not is_package(package):
            logger.warning(
                f"The student has no word vectors. For a better one: python -m spacy download {package}"
            )
            return config
        config["paths"]["vectors"] = package
    config["settings"]["use_vectors"] = True
    return config


def _copies(docs: Sequence[Doc], nlp: Language, recipe: Recipe, count: int | None) -> list[Doc]:
    """Return the policy's copies of labelled Docs, without labels. Sentences that it adds have their own."""
    if count is None:
        count = min(ENOUGH_TEXTS // len(docs), MOST_COPIES)
    if not count:
        return []
    blank = formats.blank(nlp.lang)
    augmenter = load_policy(str(recipe.policy), seed=recipe.seed + 1, copies=count, lang=recipe.lang)
    augmenter.prepare(blank, docs)
    made = list(augment_for_file(docs, blank, augmenter))
    origins = {formats.source(doc).columns[ORIGIN_COLUMN] for doc in docs}
    return [bare(doc) for doc in made if formats.source(doc).columns[ORIGIN_COLUMN] in origins]


def _labelled(teacher: Teacher, docs: Sequence[Doc], description: str, folder: Path) -> list[Doc]:
    """The teacher's labels are kept in `folder`, so that a second student, or a second try, is spared them."""
    words = [[token.text_with_ws for token in doc] for doc in docs]
    source = [teacher.name, resource_hash(str(teacher.nlp.path)), teacher.names, teacher.task.labels]
    path = folder / f"{fingerprint(words, source, package_versions())}.spacy"
    if path.is_file() and path.with_suffix(f".{file_hash(path)}").exists():
        return list(formats.read_docbin(path, teacher.nlp.vocab))
    labelled = teacher.label(docs, description)
    folder.mkdir(exist_ok=True)
    for stale in folder.iterdir():
        stale.unlink()
    formats.write_docbin(labelled, path)
    path.with_suffix(f".{file_hash(path)}").touch()  # says that the file is whole
    return labelled


def _figures(nlp: Language, dev_path: Path, task: Task, label_map: LabelMap) -> ModelFigures:
    dev = list(formats.read_docbin(dev_path, nlp.vocab))
    texts, words = [], 0
    for doc in dev:
        if words < TIMED_WORDS:
            texts.append(doc.text)
            words += len(doc)
    scores = evaluate_pipeline(nlp, dev, task, label_map)  # which also warms the pipeline up
    began = time.process_time()
    for _ in nlp.pipe(map(nlp.tokenizer, texts)):
        pass
    seconds = max(time.process_time() - began, time.get_clock_info("process_time").resolution)
    size = sum(file.stat().st_size for file in Path(str(nlp.path)).rglob("*") if file.is_file())
    return ModelFigures(scores, words / seconds, size / 1e6)
