"""Training a baseline and its variants with paired seeds, and scoring them on clean and stressed data."""

import logging
import shutil
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from spacy.language import Language
from spacy.tokens import Doc

from finpuds.augment import Split, describe_policy, infer_labels, negation_docs, negation_file, policy_for
from finpuds.errors import FinpudsError
from finpuds.experiment.data import ComparedData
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
from finpuds.experiment.statistics import RISK, class_scores, difference, seed_scores
from finpuds.experiment.stress import NEGATION, stressed, stresses, trains_on
from finpuds.experiment.trials import DEV, Counts, Trainer, Variant
from finpuds.runs.jobs import Compute
from finpuds.training.config import Recipe
from finpuds.training.corpus import AS_IT_IS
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
    proofread: bool = False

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

    title: str
    description: str
    docs: list[Doc]
    policy: str | None = None
    added: Sequence[Doc] = ()
    overrides: Mapping[str, Any] = field(default_factory=dict)
    negation: bool = False
    corrected: bool = False


class Experiment:
    """The variants that a plan asks for. Whatever is wrong with one is reported before any is trained."""

    def __init__(
        self, data: ComparedData, nlp: Language, recipe: Recipe, plan: Plan, work: Path, compute: Compute
    ) -> None:
        self.data, self.nlp, self.plan, self.lang = data, nlp, plan, recipe.lang
        self.trainer = Trainer(recipe, data, work, compute)
        self.seeds = list(range(recipe.seed, recipe.seed + plan.seeds))
        self.label_map = recipe.label_map
        self.measure = data.task.measure
        self.stresses = stresses(data.task.name, plan.stress)
        self.polarities = self._polarities()
        self.name = data.files.train.name
        self.designs = {BASELINE: self._baseline()}
        self.variants: dict[str, Variant] = {}
        self._searched = ""  # the name of the variant that the search found

        policies = list(dict.fromkeys(plan.policies))
        others = data.extra or data.corrected or plan.search or plan.proofread
        if not (policies or others or (plan.negation and self.polarities)):
            policies = [policy_for(data.task.name, recipe.lang)]
        self.trainer.check_policies(policies)
        for policy in policies:
            name = Path(policy).stem
            self._add(name, self._augmented(policy, f"“{name}”"))
        if plan.proofread:
            self._add("proofreading", self._proofreading())
        for path, docs in data.extra.items():
            description = f"Trained on {self.name} and {data.size(docs):,} {data.task.unit} of {path.name}."
            self._add(f"+ {path.stem}", _Design(f"adding {path.name}", description, data.train, added=docs))
        for path, docs in data.corrected.items():
            title, description = (
                f"correcting the labels as in {path.name}",
                f"Trained on {path.name} instead.",
            )
            self._add(path.stem, _Design(title, description, docs, corrected=True))

    def run(self) -> Comparison:
        tests, files = self._test_sets()
        search = self._search(self.plan.search) if self.plan.search else None
        counts = self._train(list(self.designs), files, "Training")
        if self.plan.negation and self.polarities:
            plain = [name for name, d in self.designs.items() if not (d.added or d.corrected)]
            better = max(plain, key=lambda name: self._dev_score(counts[name]))
            name = self._add(f"{better} + negation", self._with_negations(better))
            counts |= self._train([name], files, "Training with negations")
        if search is not None and self._searched:
            on_dev = difference(counts[self._searched][DEV], counts[BASELINE][DEV], self.measure, SEARCH_RISK)
            search = replace(search, on_dev=on_dev, recommended=on_dev.verdict == "helps")
        dev_scores = {
            name: self._dev_score(counts[name])
            for name, design in self.designs.items()
            if self.data.dev_judges_corrections or not design.corrected
        }
        results = {
            name: VariantResult(
                d.title, d.description, dev_scores.get(name), self._outcomes(name, counts, tests)
            )
            for name, d in self.designs.items()
        }
        return Comparison(
            name=self.name,
            unit=self.data.task.unit,
            train_size=self.data.size(self.data.train),
            dev_size=self.data.size(self.data.dev),
            dev_source=self.data.dev_source,
            left_out=dict(self.data.left_out),
            left_out_for_dev=dict(self.data.left_out_for_dev),
            seeds=self.seeds,
            steps=self.variants[BASELINE].steps,
            tests=tests,
            variants=results,
            best_on_dev=max(dev_scores, key=dev_scores.__getitem__),
            curve=self._curve(results, files[CLEAN]),
            search=search,
        )

    def write_choices(self, comparison: Comparison, folder: Path, *, model: bool) -> None:
        """Write the recommended policy, if any, and with `model` the pipeline that is best on dev."""
        if comparison.search and comparison.search.recommended:
            shutil.copyfile(str(self.designs[self._searched].policy), folder / POLICY)
        if model:
            self.trainer.save(self.variants[comparison.best_on_dev], self.seeds[0], folder / MODEL)

    def _add(self, name: str, design: _Design) -> str:
        """Variants from files of one name are told apart by a prime."""
        while name in self.designs:
            name, design = f"{name}'", replace(design, title=f"{design.title}'")
        self.designs[name] = design
        return name

    def _baseline(self) -> _Design:
        own = self._augmenter(Variant(BASELINE, Path(), steps=1))
        augmentation = "only the config's own augmentation" if own else "no augmentation"
        return _Design(
            "the baseline", f"Trained on {self.name} as it is, with {augmentation}.", self.data.train
        )

    def _augmented(self, policy: str, called: str) -> _Design:
        effect = describe_policy(policy).rstrip(".") or f"adds altered copies of the {self.data.task.unit}"
        description = f"Trained on {self.name} with a policy that {effect}."
        return _Design(f"augmentation with {called}", description, self.data.train, policy)

    def _proofreading(self) -> _Design:
        if (setting := self.trainer.setting("proofread")) is None:
            raise FinpudsError(
                '--proofread needs a config with "proofread" in its [settings], such as frozen'
            )
        if setting:
            raise FinpudsError(
                "--proofread compares with a baseline that does not proofread, but this one does"
            )
        description = "Trained as the baseline is, but the model mends misspelt words before it reads a text."
        return _Design("proofreading", description, self.data.train, overrides={"settings.proofread": True})

    def _with_negations(self, name: str) -> _Design:
        design, added = self.designs[name], self.data.trainable(self._negations("train"))
        return replace(
            design,
            title="adding negations" if name == BASELINE else f"{design.title} plus negations",
            description=f"{design.description.rstrip('.')}. To that come {len(added):,} generated sentences "
            "with and without negation.",
            added=added,
            negation=True,
        )

    def _sized(self, names: Sequence[str], share: float) -> list[Variant]:
        """Every variant gets the baseline's number of updates, whatever it adds to the data."""
        plain = self.trainer.store(self.data.part_of(self.data.train, share))
        steps, variants = self.trainer.steps(plain), []
        for name in names:
            design, train = self.designs[name], plain
            if design.added or design.corrected:
                train = self.trainer.store([*self.data.part_of(design.docs, share), *design.added])
            variants.append(Variant(name, train, steps, design.policy, design.overrides))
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
        if found:
            self._searched = self._add(found.name, self._augmented(str(found.policy), "the searched policy"))
        return Search(trials, levels)

    def _curve(self, whole: Mapping[str, VariantResult], clean: Path) -> list[CurvePoint]:
        """The last point is the result on all the data, with the same interval as that has."""
        if not self.plan.curve:
            return []
        names, shares, points = list(whole), sorted(set(self.plan.curve) - {1}), []
        for share in shares:
            found = self.trainer.run(self._sized(names, share), self.seeds, {CLEAN: clean}, "Learning curve")
            counts = dict(zip(names, found, strict=True))
            outcomes = {name: self._outcome(name, counts, CLEAN, self.measure, len(shares)) for name in names}
            points.append(CurvePoint(self.data.size(self.data.part_of(self.data.train, share)), outcomes))
        last = {name: own.tests[CLEAN] for name, own in whole.items()}
        return [*points, CurvePoint(self.data.size(self.data.train), last)]

    def _test_sets(self) -> tuple[dict[str, TestSet], dict[str, Path]]:
        size = self.data.size(self.data.test)
        tests = {CLEAN: TestSet("the test set", "as it is", self.measure, size)}
        files = {CLEAN: self.trainer.store(self.data.test)}
        for name, stress in self.stresses.items():
            if stress.steps and (docs := stressed(self.data.test, self.nlp, stress.make(self.label_map))):
                tests[name] = TestSet(stress.title, stress.description, self.measure, size)
            elif name == NEGATION and self.polarities:
                docs = self._negations("test")
                tests[name] = TestSet(stress.title, stress.description, "accuracy", len(docs))
            else:
                continue
            files[name] = self.trainer.store(docs)
        return tests, files

    def _polarities(self) -> dict[str, str]:
        """Return the labels by their role, or nothing if there is no negation data for this task."""
        try:
            if NEGATION not in stresses(self.data.task.name, None) or self.data.task.multilabel:
                raise FinpudsError("it is for texts that have one category each")
            if self.plan.negation_file is None:
                negation_file(self.lang)
            labels = {self.label_map.get(label, label): label for label in self.data.task.labels}
            return {role: labels[name] for role, name in infer_labels(list(labels)).items()}
        except FinpudsError as error:
            if self.plan.negation or self.plan.negation_file:
                logger.warning(f"Negation is skipped: {str(error).partition(';')[0]}.")
            return {}

    def _negations(self, split: Split) -> list[Doc]:
        docs = negation_docs(self.nlp, split, labels=self.polarities, path=self.plan.negation_file)
        for doc in docs:
            doc.user_data[AS_IT_IS] = True
        return docs

    def _augmenter(self, variant: Variant) -> Mapping[str, Any] | None:
        block: Mapping[str, Any] = self.trainer.config(variant, 0).interpolate()["corpora"]["train"]
        return block.get("augmenter")

    def _dev_score(self, counts: Counts) -> float:
        return float(seed_scores(counts[DEV], self.measure).mean())

    def _outcome(
        self, name: str, counts: Mapping[str, Counts], test: str, measure: str, family: int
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
        augmenter = self._augmenter(self.variants[name])
        before = {test: float(seed_scores(counts[BASELINE][test], self.measure).mean()) for test in tests}
        outcomes = {CLEAN: self._outcome(name, counts, CLEAN, self.measure, 1)}
        for test in list(tests)[1:]:
            outcome = self._outcome(name, counts, test, tests[test].measure, len(tests) - 1)
            taught = (test == NEGATION and self.designs[name].negation) or trains_on(
                augmenter, self.stresses[test]
            )
            loss = 0.0 if test == NEGATION else before[CLEAN] - before[test]
            gain = outcome.difference
            won_back = gain.mean / loss if gain and gain.verdict == "helps" and loss > CLEAR_LOSS else None
            outcomes[test] = replace(outcome, trained_on=taught, won_back=won_back)
        return outcomes
