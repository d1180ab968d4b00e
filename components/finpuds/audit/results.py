"""From probabilities to an audit's findings and its files."""

import json
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from finpuds import formats
from finpuds.audit.entity_issues import rank_entities
from finpuds.audit.findings import Findings
from finpuds.audit.fingerprint import fingerprint
from finpuds.audit.sentences import describe, file_names
from finpuds.audit.text_issues import rank_texts
from finpuds.crossval.units import Units
from finpuds.pipeline.tags import best_tags, merge_tags
from finpuds.training.scores import Scores, category_scores, entity_scores


@dataclass(frozen=True)
class Audit:
    findings: Findings
    sentence_scores: np.ndarray  # higher is more suspicious
    scores: Scores  # of the out-of-sample predictions against the given labels

    def write_tables(self, folder: Path) -> None:
        rows = (
            {
                "sentence": number,
                "score": float(f"{score:.10g}"),
                "text": s.text,
                "file": s.file,
                "line": s.line,
            }
            for number, (s, score) in enumerate(
                zip(self.findings.sentences, self.sentence_scores, strict=True)
            )
        )
        fields = ["sentence", "score", "text", "file", "line"]
        formats.write_rows(rows, folder / "sentences.csv", for_spreadsheet=True, fields=fields)
        (folder / "scores.json").write_text(json.dumps(self.scores, indent=1, ensure_ascii=False), "utf-8")


def find_issues(units: Units, probs: np.ndarray, neighbours: np.ndarray | None = None) -> Audit:
    data, sentences = units.data, describe(units)
    if units.has_entities:
        ranking = rank_entities(units, sentences, probs, neighbours)
    else:
        ranking = rank_texts(units, sentences, probs)
    places = list(units)
    issues = [
        replace(
            issue, line=formats.line_of(places[issue.sentence][0], places[issue.sentence][1] + issue.start)
        )
        for issue in sorted(ranking.issues, key=lambda issue: (-issue.score, issue.sentence, issue.start))
    ]
    findings = Findings(
        task="entities" if units.has_entities else "categories",
        multilabel=data.multilabel,
        labels=data.labels,
        sentences=sentences,
        issues=issues,
        error_rate=ranking.error_rate,
        classes=ranking.classes,
        confusion=ranking.confusion,
        fingerprints={name: fingerprint(data.files[path]) for path, name in file_names(data.files).items()},
    )
    return Audit(findings, ranking.scores, _agreement(units, probs))


def _agreement(units: Units, probs: np.ndarray) -> Scores:
    labels = units.data.labels
    if units.has_entities:
        tags = np.concatenate([best_tags(own) for own in units.per_unit(probs)])
        return entity_scores(units.given, tags, labels, merge_tags(probs).argmax(axis=1))
    chosen = probs >= 0.5 if units.data.multilabel else np.eye(len(labels), dtype=bool)[probs.argmax(axis=1)]
    return category_scores(units.given, chosen, labels)
