"""An audit's result, and the files that hold it."""

import html
import json
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from finpuds import formats
from finpuds.audit.annotators.tables import AnnotatorTables
from finpuds.audit.decisions.issue_table import FIELDS
from finpuds.audit.findings import Findings, Sentence
from finpuds.tasks import TASKS, Scores

if TYPE_CHECKING:
    from pandas import DataFrame

FILES = ("sentences.csv", "scores.json", "consensus.csv", "annotators.csv")
ROWS_SHOWN = 10


@dataclass(frozen=True, repr=False)
class Audit:
    """What `finpuds.api.audit` returns. In a notebook it shows its summary and its first issues."""

    folder: Path
    findings: Findings
    scores: Scores  # of the out-of-sample predictions against the given labels
    trained: bool  # False if the predictions are only those of an opinion
    checks: dict[str, int]  # the counts of `finpuds check`
    weights: dict[str, float]  # of each view, where the data decides them
    by_annotator: AnnotatorTables | None

    @property
    def sentence_scores(self) -> np.ndarray:
        """A score for each sentence or text; higher is more suspicious."""
        return self.findings.scores

    @property
    def likely(self) -> int:
        return sum(issue.likely for issue in self.findings.issues)

    @property
    def summary(self) -> str:
        possible, count = len(self.findings.issues) - self.likely, len(self.findings.sentences)
        what = "annotations" if self.agreement else TASKS[self.findings.task].unit
        return (
            f"{self.likely:,} likely label error{'s' * (self.likely != 1)} in {count:,} {what}, "
            f"and {possible:,} possible one{'s' * (possible != 1)}."
        )

    @property
    def issues(self) -> "DataFrame":
        """The rows of `issues.csv`, the most suspicious first."""
        rows = formats.read_rows(self.folder / "issues.csv", from_spreadsheet=True)
        sentences = (self.findings.sentences[issue.sentence] for issue in self.findings.issues)
        typed = [_typed(row, sentence) for (_, row), sentence in zip(rows, sentences, strict=False)]
        return _frame(
            typed, ["text", "given", "suggested", "decision", "kind", "likelihood", "score", "reason", "id"]
        )

    @property
    def consensus(self) -> "DataFrame | None":
        """The rows of `consensus.csv`, if the data names its annotators."""
        return self.by_annotator and _frame(self.by_annotator.consensus)

    @property
    def annotators(self) -> "DataFrame | None":
        """The rows of `annotators.csv`, if the data names its annotators."""
        return self.by_annotator and _frame(self.by_annotator.annotators)

    @property
    def agreement(self) -> dict[str, Any]:
        """The annotators' agreement: "observed", "alpha" and "by_label". Empty if no text has two."""
        return self.by_annotator.agreement if self.by_annotator else {}

    def __repr__(self) -> str:
        return f"<Audit: {self.summary} See {self.folder / 'report.html'}>"

    def _repr_html_(self) -> str:
        lines = [*self.findings.notes, f"To review them, run: finpuds review {self.folder}"]
        tables = [self.issues.drop(columns=["id", "decision"], errors="ignore"), self.annotators]
        shown = [
            f"<p><strong>{self.summary}</strong></p>",
            *(table.head(ROWS_SHOWN).to_html() for table in tables if table is not None and len(table)),
            *(f"<p>{html.escape(line)}</p>" for line in lines),
        ]
        # The classes keep a notebook from reading dollar signs as mathematics.
        return f'<div class="tex2jax_ignore mathjax_ignore">{"".join(shown)}</div>'

    def write_tables(self, folder: Path) -> None:
        findings = self.findings
        rows = (
            {
                "sentence": number,
                "score": float(f"{score:.10g}"),
                "text": s.text,
                "file": s.file,
                "line": s.line,
            }
            for number, (s, score) in enumerate(zip(findings.sentences, findings.scores, strict=True))
        )
        fields = ["sentence", "score", "text", "file", "line"]
        formats.write_rows(rows, folder / "sentences.csv", for_spreadsheet=True, fields=fields)
        figures = {
            "issues": {"likely": self.likely, "possible": len(findings.issues) - self.likely},
            **self.scores,
            "rare_labels": dict(findings.rare),
            "outliers": findings.outliers,
            "checks": self.checks,
            "view_weights": self.weights,
        }
        if self.by_annotator:
            figures["agreement"] = self.agreement
            formats.write_rows(self.by_annotator.consensus, folder / "consensus.csv", for_spreadsheet=True)
            formats.write_rows(self.by_annotator.annotators, folder / "annotators.csv", for_spreadsheet=True)
        (folder / "scores.json").write_text(json.dumps(figures, indent=1, ensure_ascii=False), "utf-8")


def _typed(row: dict[str, str], sentence: Sentence) -> dict[str, Any]:
    """Give a row of `issues.csv` its numbers back, and the user's own cells as they were."""
    cells: dict[str, Any] = {**row, "score": float(row["score"])}
    cells |= {name: int(row[name]) for name in ("line", "row") if row.get(name)}
    for column, value in sentence.columns.items():
        name = column if formats.label_key(column) not in FIELDS else f"original {column}"
        cells |= {name: value} if name in row else {}
    return cells


def _frame(rows: list[dict[str, Any]], columns_if_empty: list[str] | None = None) -> "DataFrame":
    import pandas as pd

    return pd.DataFrame(rows, columns=None if rows else columns_if_empty)
