"""From probabilities to an audit's findings and its files."""

import json
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from finpuds import formats
from finpuds.audit.decisions.fingerprint import fingerprint
from finpuds.audit.detect.entity_issues import rank_entities
from finpuds.audit.detect.text_issues import rank_texts
from finpuds.audit.findings import Findings
from finpuds.audit.sentences import describe, file_names
from finpuds.crossval.units import Units
from finpuds.tasks import Scores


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
        multilabel=data.task.multilabel,
        labels=data.task.labels,
        sentences=sentences,
        issues=issues,
        error_rate=ranking.error_rate,
        classes=ranking.classes,
        confusion=ranking.confusion,
        fingerprints={name: fingerprint(data.files[path]) for path, name in file_names(data.files).items()},
    )
    return Audit(findings, ranking.scores, _agreement(units, probs))


def _agreement(units: Units, probs: np.ndarray) -> Scores:
    task = units.data.task
    return task.scores(
        units.given, np.concatenate([task.decode(own) for own in units.per_unit(probs)]), probs
    )
