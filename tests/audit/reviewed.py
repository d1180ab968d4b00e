"""Findings with issues placed by the test, so that reviewing is tested apart from detection."""

import csv

import numpy as np
import spacy

from finpuds.audit.decisions import earlier_decisions
from finpuds.audit.decisions.fingerprint import fingerprint
from finpuds.audit.findings import Findings, Issue, Kind, Mention, Sentence
from finpuds.formats import ReadOptions, line_of, read, source
from finpuds.report.review import write_review
from finpuds.runs.folder import run_folder
from finpuds.tasks.docs import sentence_bounds

NLP = spacy.blank("xx")
NEWS = [
    "Mette/B-PER Holm bor i Ravnsø/B-ORG .",
    "Færgen/B-PER sejler til Grenaa .",
    "Ravnsø/B-ORG får ny skole .",
    "Hun læser Egelund/B-ORG Avis/I-ORG på Fyn/B-LOC .",
]
# The words of an issue, its kind, and the suggestion, counted from the first of those words.
NEWS_ISSUES = [
    ("Ravnsø", Kind.WRONG_TYPE, [(0, 1, "LOC")]),
    ("Mette Holm", Kind.BOUNDARY, [(0, 2, "PER")]),
    ("Grenaa", Kind.MISSED, [(0, 1, "LOC")]),
    ("Færgen", Kind.SPURIOUS, []),
]


def conll(sentences):
    """Return a token file's text; a word is `word/tag`, or bare for O."""
    lines = ["-DOCSTART- O", ""]
    for sentence in sentences:
        lines += [
            " ".join(word.rsplit("/", 1)) if "/B-" in word or "/I-" in word else f"{word} O"
            for word in sentence.split()
        ]
        lines.append("")
    return "\n".join(lines)


def write_conll(path, sentences):
    path.write_text(conll(sentences), "utf-8")
    return path


def write_csv(path, rows, encoding="utf-8", delimiter=","):
    with path.open("w", newline="", encoding=encoding, errors="replace") as file:
        csv.writer(file, delimiter=delimiter).writerows(rows)
    return path


def read_csv(path):
    with path.open(newline="", encoding="utf-8-sig") as file:
        return list(csv.DictReader(file))


def _sentences(path, docs, entities):
    for number, doc in enumerate(docs):
        for start, end in sentence_bounds(doc) if entities or doc.cats else []:
            span = doc[start:end]
            given = [Mention(e.start - start, e.end - start, e.label_) for e in span.ents]
            given += [Mention(0, len(span), label) for label, value in doc.cats.items() if value]
            words, starts = zip(*((token.text, token.idx - span.start_char) for token in span), strict=True)
            line = line_of(doc, start)
            place, origin = (str(path), number, span.start_char, line), source(doc)
            yield Sentence(
                *place,
                span.text,
                words,
                starts,
                tuple(given),
                origin.row,
                columns=origin.columns,
            )


def _entity_issues(number, sentence, mention, kind, suggestion):
    words = tuple(mention.split())
    for start in range(len(sentence.words)):
        if sentence.words[start : (end := start + len(words))] == words:
            given = tuple(m for m in sentence.given if m.start < end and start < m.end)
            suggested = tuple(Mention(start + a, start + b, label) for a, b, label in suggestion)
            if given != suggested or kind == Kind.INVALID:
                yield Issue(
                    number, start, end, sentence.line + start, kind, given, suggested, 0.9, f"see {mention}"
                )


def _category_issues(number, sentence, word, labels):
    end = len(sentence.words)
    suggested = tuple(Mention(0, end, label) for label in labels)
    if word in sentence.text and set(suggested) != set(sentence.given):
        yield Issue(
            number, 0, end, sentence.line, Kind.WRONG_LABEL, sentence.given, suggested, 0.9, "unlikely"
        )


def findings_of(paths, planted, **reading):
    """Raise each planted issue wherever its words occur. For categories, plant `(word, labels)`."""
    datasets = {path: read(path, NLP, ReadOptions(**reading)) for path in paths}
    docs = {path: list(dataset) for path, dataset in datasets.items()}
    first = datasets[paths[0]]
    entities = first.task == "entities"
    sentences = [sentence for path in paths for sentence in _sentences(path, docs[path], entities)]
    find = _entity_issues if entities else _category_issues
    issues = [issue for plant in planted for pair in enumerate(sentences) for issue in find(*pair, *plant)]
    firsts = {}
    return Findings(
        task=first.task,
        multilabel=first.multilabel,
        labels=first.labels,
        sentences=sentences,
        issues=issues,
        fingerprints={str(path): fingerprint(docs[path]) for path in paths},
        scores=np.linspace(1, 0, len(sentences)),
        duplicates=np.array([firsts.setdefault(s.text, number) for number, s in enumerate(sentences)]),
        reading={"lang": "xx", **reading},
    )


def publish(findings, folder, extra=()):
    """Write the review's part of an audit folder, as an audit does."""
    with run_folder(folder, "audit") as run, run.publish(inputs=[]) as staging:
        return write_review(findings, earlier_decisions(folder, extra, findings.labels), staging)


def audit(folder, *paths, planted=NEWS_ISSUES, extra=(), **reading):
    """Run a round, and return the mention and decision of each row."""
    findings = publish(findings_of(paths, planted, **reading), folder, extra)
    rows = read_csv(folder / "issues.csv")
    assert len(rows) == len(findings.issues)
    return [f"{row.get('mention', row['text'])} {row['decision']}".strip() for row in rows]


def fill(table, cells, column="decision", copy=None):
    """Fill a column of `issues.csv`, or of a copy; `cells` maps a row's number to its new cell."""
    rows = read_csv(table)
    for number, row in enumerate(rows):
        row[column] = cells.get(number, row[column])
    return write_csv(copy or table, [list(rows[0]), *(row.values() for row in rows)])
