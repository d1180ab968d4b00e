"""The one function that runs an audit: for the command, the API and the workflow alike."""

import logging
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np
from thinc.api import Config

from finpuds import formats
from finpuds.audit import evidence as stored_evidence
from finpuds.audit import results
from finpuds.audit.annotators.consensus import find_consensus
from finpuds.audit.annotators.disputes import with_disputes
from finpuds.audit.annotators.tables import annotator_tables
from finpuds.audit.annotators.tokens import with_shared_tokens
from finpuds.audit.decisions import Ledger, decided_labels, earlier_decisions
from finpuds.audit.decisions.fingerprint import fingerprint
from finpuds.audit.detect.ranking import Labelling, Ranking
from finpuds.audit.evidence import Evidence, save_evidence
from finpuds.audit.export import arrays
from finpuds.audit.findings import Decided, Findings, Issue, Sentence
from finpuds.audit.methods import METHODS
from finpuds.audit.opinions.joining import ALONE, add_opinions, hear_opinions
from finpuds.audit.own_probs import read_probabilities
from finpuds.audit.results import Audit
from finpuds.audit.sentences import describe, file_names
from finpuds.checks.dataset import finding_counts
from finpuds.crossval.folds import Folds, make_folds
from finpuds.crossval.training import out_of_sample
from finpuds.crossval.units import Units, read_units
from finpuds.crossval.vectors import encoder_vectors
from finpuds.encoders.cache import trimmed_afterwards
from finpuds.runs.folder import run_folder
from finpuds.runs.jobs import Compute
from finpuds.tasks.label_maps import LabelMap
from finpuds.training.config import Recipe, load_config

PROBABILITY_FILES = (*arrays.FILES, stored_evidence.FILE)

logger = logging.getLogger("finpuds")


@dataclass(frozen=True)
class AuditPlan:
    """The options of `finpuds.api.audit`."""

    recipe: Recipe
    reading: formats.ReadOptions = field(default_factory=formats.ReadOptions)
    compute: Compute = field(default_factory=Compute)
    folds: int = 5
    group_by: str | None = None
    classes: Sequence[str] | None = None
    keep_bio: bool = False
    probs: Path | None = None
    opinions: Sequence[str] = ()
    label_map: LabelMap = field(default_factory=dict)
    decisions: Sequence[Path] = ()

    @property
    def trains(self) -> bool:
        """An opinion stands alone, unless a model is asked for too."""
        asked = self.recipe.config or self.recipe.encoder or self.recipe.overrides
        return self.probs is None and bool(asked or not self.opinions)


@dataclass(frozen=True)
class ReviewWriter:
    """What writes the files for reviewing, and returns the findings that are left to review."""

    files: Sequence[str]
    write: Callable[[Findings, Ledger, Path], Findings]


def run_audit(paths: Sequence[Path], out: Path, plan: AuditPlan, review: ReviewWriter) -> Audit:
    lang = plan.recipe.lang
    units = Units(with_shared_tokens(read_units(paths, formats.BareLanguage(lang), plan.reading).data))
    task, method = units.task, METHODS[units.task.name]
    classes = method.layout.classes(task, None if plan.probs else plan.classes, plan.keep_bio)
    findings = _before_ranking(units, plan)
    written = [*PROBABILITY_FILES, *results.FILES, *review.files]
    with run_folder(out, "audit", results=written) as folder, trimmed_afterwards():
        decided = decided_labels(findings, earlier_decisions(out, plan.decisions, task.labels))
        labelling = with_decisions(units, findings.sentences, decided)
        plan.compute.activate()
        opinions, notes = hear_opinions(plan.opinions, units, plan.label_map, lang, plan.reading)
        inputs = [*paths, *(path for path in map(Path, plan.opinions) if path.is_file())]
        settings: dict[str, object] = {"lang": lang, "seed": plan.recipe.seed}
        evidence = None
        if plan.probs is not None:
            inputs.append(arrays.probs_file(plan.probs) if plan.probs.is_dir() else plan.probs)
            evidence = read_probabilities(inputs[-1], units, method.layout, plan.classes)
        elif plan.trains:
            config = load_config(plan.recipe, task)
            folds = make_folds(units, plan.folds, plan.recipe.seed, plan.group_by)
            settings |= {"folds": plan.folds, "group_by": plan.group_by, "config": config}
            evidence = cross_validate(labelling, folds, config, folder.work, plan.compute)
        if opinions:
            settings |= {"opinions": list(opinions), "label_map": dict(plan.label_map)}
            evidence = add_opinions(evidence, opinions, units)
        assert evidence is not None
        notes += [] if evidence.trained else [ALONE]
        audit = _judged(out, labelling, evidence, replace(findings, notes=(*findings.notes, *notes)), lang)
        with folder.publish(inputs=inputs, **settings) as staging:
            write_probabilities(units, evidence, classes, staging)
            # Read again, since a reviewer may have gone on while the models were trained.
            left = review.write(audit.findings, earlier_decisions(out, plan.decisions, task.labels), staging)
            audit = replace(audit, findings=left)
            audit.write_tables(staging)
    return audit


def with_decisions(units: Units, sentences: Sequence[Sentence], decided: Sequence[Decided]) -> Labelling:
    labelling = Labelling(
        units, sentences, units.given.copy(), units.given.copy(), np.zeros(len(units.given), bool)
    )
    set_mentions = METHODS[units.task.name].set_mentions
    for decision in decided:
        rows = units.rows_of(decision.sentence)
        for labels, mentions in ((labelling.best, decision.mentions), (labelling.shown, decision.before)):
            covered = set_mentions(units.task, labels[rows], decision.start, decision.end, mentions)
        labelling.decided[rows][covered] = True
    return labelling


def cross_validate(
    labelling: Labelling, folds: Folds, config: Config, work: Path, compute: Compute
) -> Evidence:
    """Train a model per fold, and add the simpler views of the same folds."""
    units = labelling.units
    probs = out_of_sample(units, labelling.best, folds, config, work, compute)
    return METHODS[units.task.name].gather(
        labelling, folds, probs, encoder_vectors(units, config, work, compute)
    )


def write_probabilities(units: Units, evidence: Evidence, classes: Sequence[str], folder: Path) -> None:
    """Write the arrays for cleanlab, and with them all that `--probs` needs to rank as this audit does."""
    arrays.write_arrays(METHODS[units.task.name].layout, units, evidence.probs, classes, folder)
    save_evidence(evidence, units, arrays.probs_file(folder))


def _before_ranking(units: Units, plan: AuditPlan) -> Findings:
    task, files = units.task, units.data.files
    notes = units.data.no_writeback
    for note in notes:
        logger.warning("%s", note)
    return Findings(
        task=task.name,
        multilabel=task.multilabel,
        labels=task.labels,
        sentences=describe(units, METHODS[task.name].to_mentions),
        issues=[],
        fingerprints={name: fingerprint(files[path]) for path, name in file_names(files).items()},
        duplicates=units.duplicates,
        reading={"lang": plan.recipe.lang, **plan.reading.to_json()},
        notes=notes,
    )


def _judged(out: Path, labelling: Labelling, evidence: Evidence, findings: Findings, lang: str) -> Audit:
    units, task, method = labelling.units, labelling.units.task, METHODS[findings.task]
    ranking, tables = method.rank(labelling, evidence), None
    if any(sentence.annotator for sentence in labelling.sentences):
        consensus = find_consensus(labelling, ranking.belief)
        ranking = with_disputes(ranking, labelling, consensus, method.to_mentions)
        tables = annotator_tables(labelling, ranking, consensus, method)
    findings = replace(
        findings,
        issues=_in_order(units, ranking),
        scores=ranking.scores,
        outliers=evidence.outliers,
        rare=ranking.rare,
    )
    predicted = np.concatenate([task.decode(own) for own in units.per_unit(evidence.probs)])
    scores = task.scores(units.given, predicted, evidence.probs)
    checks = finding_counts(task, units.data.docs, lang)
    return Audit(out, findings, scores, evidence.trained, checks, dict(ranking.weights), tables)


def _in_order(units: Units, ranking: Ranking) -> list[Issue]:
    """Return the issues with their lines: the likely ones first, and then by score."""
    places = list(units)
    return [
        replace(
            issue, line=formats.line_of(places[issue.sentence][0], places[issue.sentence][1] + issue.start)
        )
        for issue in sorted(ranking.issues, key=lambda i: (not i.likely, -i.score, i.sentence, i.start))
    ]
