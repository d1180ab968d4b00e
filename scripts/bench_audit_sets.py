"""The datasets with trusted labels, and how an audit of one is scored.

Trusted labels are only read here, after an audit has finished, or by a simulated reviewer.
"""

from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

import numpy as np
import typer
from sklearn.metrics import average_precision_score

from finpuds import api, formats
from finpuds.audit.results import Audit
from finpuds.crossval.units import Units, read_units
from finpuds.tasks.tags import type_of

ASSETS, OUT = Path("assets"), Path("output/bench")
Data = Annotated[Path, typer.Option(help="The folder of public datasets.")]


@dataclass(frozen=True)
class TrustedSet:
    name: str
    given: str
    trusted: str
    lang: str

    def folder(self, out: Path, config: str) -> Path:
        return out / f"{self.name}-{config}"


ENTITY_SETS = [
    *(
        TrustedSet(name, f"noisebench/{name}.txt", "noisebench/clean.txt", "en")
        for name in ("llm", "expert", "crowd_best", "distant")
    ),
    TrustedSet("CleanCoNLL", "conll2003/valid.txt", "conll2003_corrected/valid.cleanconll.txt", "en"),
]
TEXT_SETS = [
    TrustedSet(name, f"noisy_categories/{name}.csv", f"noisy_categories/{name}.true.csv", lang)
    for name, lang in (("weather", "en"), ("agnews", "en"), ("youtube", "en"), ("hausa", "xx"))
]


def read(path: Path, lang: str) -> Units:
    return read_units([path], formats.BareLanguage(lang), formats.ReadOptions())


def wrong_rows(given: Units, trusted: Units) -> np.ndarray:
    """A word is wrong if its entity type is, and a text if any of its categories is."""
    if given.given.ndim == 1:
        return np.asarray(type_of(given.given) != type_of(trusted.given))
    return np.asarray((given.given != trusted.given).any(axis=1))


def report(known: TrustedSet, data: Path, audit: Audit) -> None:
    """Print how well the audit ranks one file, and save its scores and the truth in its folder."""
    units, findings = read(data / known.given, known.lang), audit.findings
    rows = units.per_unit(wrong_rows(units, read(data / known.trusted, known.lang)))
    wrong = np.array([own.any() for own in rows])
    first = next(number for number, s in enumerate(findings.sentences) if s.file == str(data / known.given))
    own = range(first, first + len(units))
    scores = findings.scores[own]
    np.savez(audit.folder / f"{known.name}.truth.npz", scores=scores, wrong=wrong)
    figures = [
        f"{known.name}: {wrong.mean():.0%} wrong",
        f"AP {average_precision_score(wrong, scores):.3f}",
        f"self-confidence {average_precision_score(wrong, _least_confidence(audit.folder)[own]):.3f}",
    ]
    for name, issues in (("likely", findings.issues[: audit.likely]), ("listed", findings.issues)):
        places = [(i.sentence - first, i.start, i.end) for i in issues if i.sentence in own]
        real = [number for number, start, end in places if rows[number][start:end].any()]
        share, held = len(real) / max(len(places), 1), len(set(real)) / wrong.sum()
        figures.append(f"{len(places)} {name} ({share:.0%} real, with {held:.0%} of the errors)")
    print(", ".join(figures), flush=True)


def _least_confidence(folder: Path) -> np.ndarray:
    """Return 1 less the lowest probability of a given label in each unit, from the exported arrays."""
    arrays = api.load_audit(folder)
    pairs = zip(arrays.labels, arrays.pred_probs, strict=True)
    return np.array(
        [1 - np.atleast_2d(p)[np.arange(np.size(own)), own].astype(float).min() for own, p in pairs]
    )
