"""Training a baseline and its variants with paired seeds, and scoring them on clean and stressed data."""

import logging
import shutil
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from spacy.language import Language
from spacy.tokens import Doc

from finpuds.augment import default_policy
from finpuds.augment.negation_data import Split, infer_labels, negation_docs, negation_file
from finpuds.errors import FinpudsError
from finpuds.experiment.data import Data
from finpuds.experiment.results import (
    BASELINE,
    CLEAN,
    Comparison,
    CurvePoint,
    Outcome,
    Search,
    TestSet,
    VariantResult,
)
from finpuds.experiment.statistics import RISK, Measure, class_scores, difference, seed_scores
from finpuds.experiment.stress import NEGATION, stressed, stresses, trains_on
from finpuds.experiment.trials import DEV, Counts, Trainer, Variant
from finpuds.runs.jobs import Compute
from finpuds.training.config import Recipe
from finpuds.training.corpus import AS_IT_IS
from finpuds.training.loop import save
from finpuds.training.model_folder import MODEL

POLICY = "policy.cfg"
SEARCH_RISK = 0.2  # of which half is the chance of recommending a policy that does nothing
CLEAR_LOSS = 0.01  # a share of a smaller loss would be mostly noise

logger = logging.getLogger("finpuds")


@dataclass(frozen=True)
class Plan:
    """What to compare, besides the extra and corrected data. See `api.compare`."""

    policies: Sequence[str] = ()
    seeds: int = 5
    negation: bool = False
    negation_file: Path | None = None
    stress: Sequence[str] | None = None
    curve: Sequence[float] = ()
    search: float | None = None

    def __post_init__(self) -> None:
        if self.seeds < 1:
            raise FinpudsError(f"--seeds is {self.seeds}; give 1 or more")
        if self.search is not None and not 0 < self.search < float("inf"):
            raise FinpudsError(f"--search is {self.search}; give a number of minutes above 0")
        for share in self.curve:
            if not 0 < share <= 1:
                raise FinpudsError(f"--curve is {share}; give a share of the training data, such as 0.25")


@dataclass(frozen=True)
class _Design:
    """A variant apart from the size of its training set. Only `docs` shrinks along a learning curve."""

    docs: list[Doc]
    policy: str | None = None
    added: Sequence[Doc] = ()
    negation: bool = False


class Experiment:
    def __init__(
        self, data: Data, nlp: Language, recipe: Recipe, plan: Plan, work: Path, compute: Compute
    ) -> None:
        self.data, self.nlp, self.plan, self.lang = data, nlp, plan, recipe.lang
        self.trainer = Trainer(recipe, data, work, compute)
        self.seeds = list(range(recipe.seed, recipe.seed + plan.seeds))
        self.measure: Measure = "entity_f1" if data.task.name == "entities" else "macro_f1"
        self.stresses = stresses(data.task.name, plan.stress)
        self.polarities = self._polarities()
        self.designs = {BASELINE: _Design(data.train)}
        self.variants: dict[str, Variant] = {}
        self._searched = ""  # the name of the variant that the search found
        policies = list(dict.fromkeys(plan.policies))
        if not (
            policies or data.extra or data.corrected or plan.search or (plan.negation and self.polarities)
        ):
            policies = [default_policy(data.task.name != "entities", recipe.lang)]
        self.trainer.check_policies(policies)
        for policy in policies:
            self._add(Path(policy).stem, _Design(data.train, policy))
        for path, docs in data.extra.items():
            self._add(f"+ {path.stem}", _Design(data.train, added=docs))
        for path, docs in data.corrected.items():
            self._add(path.stem, _Design(docs))

    def run(self) -> Comparison:
        tests, files = self._test_sets()
        search = self._search(self.plan.search) if self.plan.search else None
        counts = self._train(list(self.designs), files, "Training")
        if self.plan.negation and self.polarities:
            plain = [name for name, d in self.designs.items() if d.docs is self.data.train and not d.added]
            better = max(plain, key=lambda name: self._dev_score(counts[name]))
            added = self.data.trainable(self._negations("train"))
            name = self._add(
                f"{better} + negation", replace(self.designs[better], added=added, negation=True)
            )
            counts |= self._train([name], files, "Training with negations")
        if search is not None and self._searched:
            on_dev = difference(counts[self._searched][DEV], counts[BASELINE][DEV], self.measure, SEARCH_RISK)
            search = replace(search, on_dev=on_dev, recommended=on_dev.verdict == "helps")
        results = {
            name: VariantResult(
                self._dev_score(own), self._outcomes(name, counts, tests), self._settings(name)
            )
            for name, own in counts.items()
        }
        return Comparison(
            self.data.unit,
            self.data.size(self.data.train),
            self.data.size(self.data.dev),
            self.data.left_out,
            self.seeds,
            self.variants[BASELINE].steps,
            tests,
            results,
            max(results, key=lambda name: results[name].dev),
            self._curve(counts, files[CLEAN]),
            search,
        )

    def write_choices(self, comparison: Comparison, folder: Path, *, model: bool) -> None:
        """Write the recommended policy, if any, and with `model` the pipeline that is best on dev."""
        if comparison.search and comparison.search.recommended:
            shutil.copyfile(str(self.designs[self._searched].policy), folder / POLICY)
        if model:
            variant, seed = self.variants[comparison.best_on_dev], self.seeds[0]
            save(self.trainer.pipeline(variant, seed), self.trainer.config(variant, seed), folder / MODEL)

    def _add(self, name: str, design: _Design) -> str:
        while name in self.designs:
            name += "'"
        self.designs[name] = design
        return name

    def _sized(self, names: Sequence[str], share: float) -> list[Variant]:
        """Every variant gets the baseline's number of updates, whatever it adds to the data."""
        plain = self.trainer.store(self.data.part_of(self.data.train, share))
        steps, variants = self.trainer.steps(plain), []
        for name in names:
            design, train = self.designs[name], plain
            if design.added or design.docs is not self.data.train:
                train = self.trainer.store([*self.data.part_of(design.docs, share), *design.added])
            variants.append(Variant(name, train, steps, design.policy))
        return variants

    def _train(self, names: Sequence[str], files: Mapping[str, Path], description: str) -> dict[str, Counts]:
        variants = self._sized(names, 1)
        self.variants |= {variant.name: variant for variant in variants}
        return dict(zip(names, self.trainer.run(variants, self.seeds, files, description), strict=True))

    def _search(self, minutes: float) -> Search:
        from finpuds.experiment.search import knobs, search

        space = knobs(self.data.task.name, self.lang, bool(self.polarities) and not self.plan.negation_file)
        (baseline,) = self._sized([BASELINE], 1)
        # A seed of its own, so that the luck that made a trial the best does not also confirm it.
        found, levels, trials = search(
            self.trainer, baseline, space, self.measure, minutes, self.seeds[-1] + 1
        )
        self._searched = self._add(found.name, _Design(self.data.train, found.policy)) if found else ""
        return Search(trials, levels)

    def _curve(self, whole: Mapping[str, Counts], clean: Path) -> list[CurvePoint]:
        if not self.plan.curve:
            return []
        names, shares, points = list(whole), sorted({*self.plan.curve, 1}), []
        for share in shares:
            counts = whole
            if share < 1:
                found = self.trainer.run(
                    self._sized(names, share), self.seeds, {CLEAN: clean}, "Learning curve"
                )
                counts = dict(zip(names, found, strict=True))
            outcomes = {name: self._outcome(name, counts, CLEAN, self.measure, len(shares)) for name in names}
            points.append(CurvePoint(self.data.size(self.data.part_of(self.data.train, share)), outcomes))
        return points

    def _test_sets(self) -> tuple[dict[str, TestSet], dict[str, Path]]:
        size = self.data.size(self.data.test)
        tests = {CLEAN: TestSet("the test set as it is", self.measure, size)}
        files = {CLEAN: self.trainer.store(self.data.test)}
        for name, stress in self.stresses.items():
            if stress.make and (docs := stressed(self.data.test, self.nlp, stress.make())):
                tests[name] = TestSet(stress.description, self.measure, size)
            elif not stress.make and self.polarities:
                docs = self._negations("test")
                tests[name] = TestSet(stress.description, "accuracy", len(docs))
            else:
                continue
            files[name] = self.trainer.store(docs)
        return tests, files

    def _polarities(self) -> dict[str, str]:
        """Return the labels by their role, or nothing if there is no negation data for this task."""
        try:
            if self.data.task.name == "entities" or self.data.task.multilabel:
                raise FinpudsError("it is for texts that have one category each")
            if self.plan.negation_file is None:
                negation_file(self.lang)
            return infer_labels(self.data.task.labels)
        except FinpudsError as error:
            if self.plan.negation or self.plan.negation_file:
                logger.warning(f"Negation is skipped: {str(error).partition(';')[0]}.")
            return {}

    def _negations(self, split: Split) -> list[Doc]:
        docs = negation_docs(self.nlp, split, labels=self.polarities, path=self.plan.negation_file)
        for doc in docs:
            doc.user_data[AS_IT_IS] = True
        return docs

    def _settings(self, name: str) -> dict[str, bool]:
        plain, own = (
            self.trainer.config(self.variants[each], 0).get("settings", {}) for each in (BASELINE, name)
        )
        return {key: value for key, value in own.items() if value != plain[key]}

    def _dev_score(self, counts: Counts) -> float:
        return float(seed_scores(counts[DEV], self.measure).mean())

    def _outcome(
        self, name: str, counts: Mapping[str, Counts], test: str, measure: Measure, family: int
    ) -> Outcome:
        """The risk of a false verdict is shared out over the variants, and over `family` test sets."""
        own = counts[name][test]
        scores = seed_scores(own, measure)
        outcome = Outcome(float(scores.mean()), scores.tolist(), class_scores(own, self.data.task.labels))
        if name == BASELINE:
            return outcome
        risk = RISK / family / (len(counts) - 1)
        return replace(outcome, difference=difference(own, counts[BASELINE][test], measure, risk))

    def _outcomes(
        self, name: str, counts: Mapping[str, Counts], tests: Mapping[str, TestSet]
    ) -> dict[str, Outcome]:
        augmenter = (
            self.trainer.config(self.variants[name], 0).interpolate()["corpora"]["train"].get("augmenter")
        )
        before = {test: float(seed_scores(counts[BASELINE][test], self.measure).mean()) for test in tests}
        outcomes = {CLEAN: self._outcome(name, counts, CLEAN, self.measure, 1)}
        for test in list(tests)[1:]:
            outcome = self._outcome(name, counts, test, tests[test].measure, len(tests) - 1)
            taught = (test == NEGATION and self.designs[name].negation) or trains_on(
                augmenter, self.stresses[test]
            )
            loss = 0.0 if test == NEGATION else before[CLEAN] - before[test]
            won_back = outcome.difference.mean / loss if outcome.difference and loss > CLEAR_LOSS else None
            outcomes[test] = replace(outcome, trained_on=taught, won_back=won_back)
        return outcomes
