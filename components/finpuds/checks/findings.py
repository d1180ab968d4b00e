"""What a check found. The JSON of `finpuds check` is these dataclasses, field for field."""

import html
import json
from collections.abc import Iterable, Iterator
from dataclasses import asdict, dataclass
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from pandas import DataFrame

FORMAT = 1
SHOWN_PLACES = 3


@dataclass(frozen=True)
class Occurrence:
    """A place in a file. `line` counts from 1; in a DataFrame or a list of Docs it is the position plus 1."""

    file: str
    line: int
    text: str = ""  # the beginning of the text there
    detail: str = ""

    def __str__(self) -> str:
        said = " ".join(filter(None, [self.text and f'"{self.text}"', self.detail and f"({self.detail})"]))
        where = f"{self.file}, line {self.line}" if self.line else self.file
        return f"{where}: {said if self.text else self.detail}" if said else where


@dataclass(frozen=True)
class Finding:
    """One kind of problem. A serious one makes scores wrong, or stops other commands."""

    kind: str
    serious: bool
    message: str
    advice: str
    places: list[Occurrence]

    @property
    def count(self) -> int:
        return len(self.places)


def found(
    kind: str, message: str, advice: str, places: Iterable[Occurrence], *, serious: bool = False
) -> Iterator[Finding]:
    """Yield a finding if there are any places."""
    if listed := list(places):
        yield Finding(kind, serious, message, advice, listed)


@dataclass(frozen=True)
class DatasetCheck:
    """A dataset's size and labels, and the findings, with the serious ones first."""

    file: str
    task: str | None  # None if the file has no labels
    unit: str  # what `size` counts: "texts" or "sentences"
    size: int
    labels: dict[str, int]  # the commonest first
    findings: list[Finding]

    @property
    def serious(self) -> bool:
        return any(finding.serious for finding in self.findings)

    @property
    def counts(self) -> dict[str, int]:
        """The number of places for each kind of finding."""
        return {finding.kind: finding.count for finding in self.findings}

    @property
    def conclusion(self) -> str:
        serious = sum(finding.serious for finding in self.findings)
        if not self.findings:
            return "Nothing found."
        plural = "s" if len(self.findings) > 1 else ""
        return f"{len(self.findings)} finding{plural}, {serious or 'none'} of them serious."

    def to_json(self) -> str:
        record = {"format": FORMAT, "serious": self.serious, "counts": self.counts, **asdict(self)}
        return json.dumps(record, indent=1, ensure_ascii=False)

    def to_frame(self) -> "DataFrame":
        """Return a row for each place of each finding."""
        import pandas as pd

        rows = [
            (own.kind, own.serious, place.file, place.line, place.text, place.detail, own.advice)
            for own in self.findings
            for place in own.places
        ]
        return pd.DataFrame(rows, columns=["kind", "serious", "file", "line", "text", "detail", "advice"])

    def __repr__(self) -> str:
        return f"<check of {self.file}: {self.conclusion} {self.counts}>"

    def _repr_html_(self) -> str:
        def tag(name: str, text: object) -> str:
            return f"<{name}>{html.escape(str(text))}</{name}>"

        labels = ", ".join(f"{label} {count:,}" for label, count in self.labels.items()) or "none"
        parts = [
            tag("h4", f"{self.file}: {self.conclusion}"),
            tag("p", f"{self.size:,} {self.unit}. Labels: {labels}."),
        ]
        for own in self.findings:
            places = "".join(tag("li", place) for place in own.places[:SHOWN_PLACES])
            heading = tag("b", f"{'Serious: ' if own.serious else ''}{own.message}: {own.count:,}.")
            parts.append(f"<p>{heading} {html.escape(own.advice)}</p><ul>{places}</ul>")
        # These classes keep a notebook from reading dollar signs as formulas.
        return f'<div class="tex2jax_ignore mathjax_ignore">{"".join(parts)}</div>'
