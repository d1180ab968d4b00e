"""The review page: a file in the audit folder, which `finpuds review` also serves."""

import json
from pathlib import Path

from finpuds.audit.decisions.carry_over import carry_over
from finpuds.audit.decisions.files import HISTORY, ISSUES
from finpuds.audit.decisions.issue_table import write_issue_table
from finpuds.audit.decisions.ledger import Ledger, write_ledger
from finpuds.audit.findings import Findings
from finpuds.report.review.content import CONTENT, PAGE, content_of, render

FILES = (ISSUES, HISTORY, CONTENT, PAGE)


def write_review(findings: Findings, earlier: Ledger, folder: Path) -> Findings:
    """Write `FILES`, given the decisions of earlier rounds, and return the findings that they list."""
    this_round = carry_over(findings, earlier)
    content = content_of(this_round)
    write_issue_table(this_round.findings, this_round.ids, folder / ISSUES)
    write_ledger(this_round.ledger, folder / HISTORY)
    (folder / CONTENT).write_text(json.dumps(content, separators=(",", ":")), "ascii")
    (folder / PAGE).write_bytes(render(content, this_round.ledger, this_round.decided))
    return this_round.findings
