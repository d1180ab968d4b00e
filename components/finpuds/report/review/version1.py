"""The content of an audit folder of finpuds 0.1.0, which has it only inside `report.html`."""

import json
from pathlib import Path

from bs4 import BeautifulSoup

from finpuds.audit.decisions.fingerprint import LabelSpan
from finpuds.audit.decisions.matching import AuditedPassage
from finpuds.audit.decisions.modes import MODES
from finpuds.audit.decisions.version1 import parse_site
from finpuds.errors import input_error
from finpuds.report.review.content import PAGE, Content, issue_entry, sentence_entry
from finpuds.report.review.summary import summarise

NOTE = (
    "This audit is from finpuds 0.1.0. Audit again for likely issues, neighbouring sentences and a measured "
    "error rate; your decisions carry over."
)


def read_old_content(folder: Path) -> Content:
    script = BeautifulSoup((folder / PAGE).read_text("utf-8"), "html.parser").find("script", id="data")
    old = json.loads(script.get_text()) if script else {}
    if "export" not in old:
        raise input_error(
            folder, None, "files of this audit are missing; audit again, and the decisions carry over"
        )
    files = {name: index for index, name in enumerate(old["files"])}
    sentences, issues = {}, []
    for issue in old["issues"]:
        site, own = parse_site(issue["id"]), old["sentences"][str(issue["sentence"])]
        spans = tuple(map(LabelSpan._make, own.get("given", site.given)))
        passage = AuditedPassage(
            old["files"][own["file"]], site.data, site.document, site.offset, site.text, site.copy, spans
        )
        words = list(zip(own.get("starts", ()), own.get("ends", ()), strict=True))
        sentences[issue["sentence"]] = sentence_entry(passage, files, own["text"], issue["line"], words)
        details = (issue[name] for name in ("sentence", "line", "kind", "score", "reason"))
        issues.append(issue_entry(site.upgraded(), *details))
    texts = [sentences[issue["sentence"]]["text"] for issue in issues]
    return {
        "mode": old["task"],
        "labels": old["labels"],
        "files": [(name, old["export"]["files"][name]) for name in files],
        "paths": list(files),
        "size": None,
        "notes": [NOTE],
        "whole_rows": True,
        "sentences": sentences,
        "copies": [],
        "issues": issues,
        "summary": summarise(MODES[old["task"]], issues, texts, texts),
        "strata": [],
        "sample": [],
        "outliers": [],
    }
