"""One training of one variant with one seed, as a job whose counts are kept until its inputs change."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import accumulate, chain
from pathlib import Path
from typing import Any

import numpy as np
import spacy
from spacy.language import Language
from spacy.tokens import Doc
from spacy.util import resolve_dot_names
from thinc.api import Config

from finpuds import formats
from finpuds.augment import load_policy, read_policy
from finpuds.errors import FinpudsError
from finpuds.experiment.data import ComparedData
from finpuds.formats import read_docbin
from finpuds.pipeline.encoder_blocks import frozen_encoders
from finpuds.runs.hashing import file_hash, fingerprint
from finpuds.runs.jobs import Compute, run_jobs
from finpuds.runs.results import load_result, save_result
from finpuds.tasks import Task
from finpuds.tasks.entities import PIECE_WORDS
from finpuds.training.config import Recipe, config_errors, load_config
from finpuds.training.datasets import SPLIT_WORDS
from finpuds.training.encoding import blank_pipeline, encode_ahead, known_inputs
from finpuds.training.fingerprints import config_fingerprint
from finpuds.training.loop import fit, remove_checkpoints, sharing

DEV = "dev"
VARIABLE = "vars."
POOLED = 3  # about how many versions of each text a trial holds
FEWEST_UNITS = 30  # with fewer documents than this, an interval is built on parts of them

Counts = dict[str, np.ndarray]  # by the name of what was scored; see `statistics` for the shape


@dataclass(frozen=True)
class Variant:
    name: str
    train: Path
    steps: int
    policy: str | None = None
    overrides: Mapping[str, Any] = field(default_factory=dict)  # of the config, besides those of all variants


@dataclass(frozen=True)
class Trial:
    config: Config
    task: Task
    train: Path
    scored: Mapping[str, Path]  # the dev data among them
    compute: Compute
    result: Path


class Trainer:
    """Trains variants alike: with one config, the same dev data and seeds, and a given number of updates.

    Overrides that begin with "vars." go to the policies that have such a variable.
    """

    def __init__(self, recipe: Recipe, data: ComparedData, work: Path, compute: Compute) -> None:
        self.data, self.work, self.compute = data, work, compute
        self._variables = {key: value for key, value in recipe.overrides.items() if key.startswith(VARIABLE)}
        settings = {key: value for key, value in recipe.overrides.items() if key not in self._variables}
        self._recipe = replace(recipe, overrides=settings)
        self._dev = self.store(data.dev)

    def check_policies(self, policies: Sequence[str]) -> None:
        """Report a broken policy, or a variable that none has, before the long work."""
        self.compute.activate()
        unused = set(self._variables)
        for policy in policies:
            with config_errors(policy):
                own = self._variables_of(policy)
            load_policy(policy, overrides=own, label_map=self._recipe.label_map, lang=self._recipe.lang)
            unused -= own.keys()
        if unused:
            raise FinpudsError(f'no policy has a "{min(unused)}" to set')

    def setting(self, name: str) -> Any:
        """Return a value from the config's `[settings]`, or None if it has none of that name."""
        return load_config(self._recipe, self.data.task).interpolate().get("settings", {}).get(name)

    def store(self, docs: Iterable[Doc]) -> Path:
        """Write Docs to a file that is named by its content."""
        formats.write_docbin(docs, new := self.work / "new.spacy")
        return new.replace(self.work / f"{file_hash(new)[:32]}.spacy")

    def tidy(self) -> None:
        for path in self.work.glob("*.spacy"):
            path.unlink()
        remove_checkpoints(self.work)

    def steps(self, train: Path) -> int:
        """Return the updates that the config would give this data, also if it counts in epochs."""
        nlp = self._blank(load_config(self._recipe, self.data.task), train)
        with config_errors("the config"):
            config = nlp.config.interpolate()
            training = config["training"]
            found = spacy.registry.resolve({key: training[key] for key in ("max_steps", "batcher")})
            if training["max_epochs"] <= 0:
                return int(found["max_steps"])
            (corpus,) = resolve_dot_names(config, [training["train_corpus"]])
        steps = training["max_epochs"] * sum(1 for _ in found["batcher"](corpus(nlp)))
        return int(min(steps, found["max_steps"] or steps))

    def config(self, variant: Variant, seed: int) -> Config:
        overrides = {**self._recipe.overrides, **variant.overrides}
        recipe = replace(self._recipe, policy=variant.policy, seed=seed, overrides=overrides)
        config = load_config(recipe, self.data.task)
        training = config["training"]
        training.update(seed=seed, max_steps=variant.steps, max_epochs=min(training.get("max_epochs", 0), 0))
        if variant.policy and (own := self._variables_of(variant.policy)):
            variables = {key.removeprefix(VARIABLE): value for key, value in own.items()}
            config["corpora"]["train"]["augmenter"]["vars"] = variables
        return config

    def run(
        self, variants: Sequence[Variant], seeds: Sequence[int], tests: Mapping[str, Path], description: str
    ) -> list[Counts]:
        """Return each variant's counts on the dev data and the `tests`."""
        scored = {DEV: self._dev, **tests}
        trials = [[self._trial(variant, seed, scored) for seed in seeds] for variant in variants]
        waiting = [[trial for trial in own if not load_result(trial.result)] for own in trials]
        if jobs := {trial.result: trial for own in waiting for trial in own}:
            self._encode([own[0] for own in waiting if own])
            words = POOLED * sum(map(len, self.data.train))
            shared = sharing(trials[0][0].config)
            run_jobs(run_trial, list(jobs.values()), description, self.compute, shared, words)
        results = [[load_result(trial.result) for trial in own] for own in trials]
        return [{name: np.stack([counts[name] for counts in own]) for name in scored} for own in results]

    def save(self, variant: Variant, seed: int, folder: Path) -> None:
        """Train a trial's model again, which costs less than keeping all of them, and write it."""
        trial = replace(self._trial(variant, seed, {DEV: self._dev}), result=folder.resolve())
        run_jobs(save_trial, [trial], "Training the model to save", self.compute, "in turn")

    def _trial(self, variant: Variant, seed: int, scored: Mapping[str, Path]) -> Trial:
        config = self.config(variant, seed)
        name = fingerprint(
            config_fingerprint(config),
            variant.policy and read_policy(variant.policy).to_str(),
            {name: path.name for name, path in scored.items()},
            variant.train.name,
            self.data.task.labels,
            [file_hash(path) for path in self.compute.code],
        )
        result = self.work / f"{name}.trial.npz"
        return Trial(config, self.data.task, variant.train, scored, self.compute, result)

    def _variables_of(self, policy: str) -> dict[str, object]:
        if not self._variables:
            return {}
        known = read_policy(policy).get("vars", {})
        return {key: value for key, value in self._variables.items() if key.removeprefix(VARIABLE) in known}

    def _blank(self, config: Config, train: Path) -> Language:
        paths = {"paths": {"train": str(train), "dev": str(self._dev)}}
        return blank_pipeline(config.merge(paths), self.compute)

    def _encode(self, trials: Sequence[Trial]) -> None:
        """Fill the feature cache, so that no two jobs encode the same text."""
        for trial in trials:
            nlp = self._blank(trial.config, trial.train)
            scored = (doc for path in trial.scored.values() for doc in read_docbin(path, nlp.vocab))
            with config_errors("the config"):
                inputs = chain((self.data.task.model_input(nlp, doc) for doc in scored), known_inputs(nlp))
                encode_ahead(nlp, inputs, self.compute)


def run_trial(trial: Trial) -> None:
    nlp = _trained(trial)
    for encoder in frozen_encoders(nlp):
        encoder.use_cache()
    counts = {
        name: count(nlp, list(read_docbin(path, nlp.vocab)), trial.task)
        for name, path in trial.scored.items()
    }
    save_result(trial.result, counts)


def save_trial(trial: Trial) -> None:
    _trained(trial).to_disk(trial.result)


def _trained(trial: Trial) -> Language:
    here = replace(trial.compute, scheduler=None)  # the job is already where it is to run
    return fit(
        trial.config, trial.train, trial.scored[DEV], here, encoded=True, checkpoints=trial.train.parent
    )


def count(nlp: Language, docs: Sequence[Doc], task: Task) -> np.ndarray:
    """Return `(units, labels, 3)`: how many were right, predicted and given."""
    words, rows = _unit_words(docs, task), list[np.ndarray]()
    for doc, reading in task.annotate(nlp, docs):
        cuts = list(accumulate(task.rows(len(piece)) for piece in task.pieces(doc, words)))[:-1]
        given, predicted = np.split(task.to_array(doc), cuts), np.split(task.predictions(reading), cuts)
        rows += map(task.counts, given, predicted)
    return np.array(rows, dtype="int32")


def _unit_words(docs: Sequence[Doc], task: Task) -> int:
    """Keep documents whole if there are enough, since errors in one document come together."""
    for words in (PIECE_WORDS, SPLIT_WORDS):
        if sum(1 for doc in docs for _ in task.pieces(doc, words)) >= FEWEST_UNITS:
            return words
    return 1
