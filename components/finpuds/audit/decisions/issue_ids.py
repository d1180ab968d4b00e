"""The `id` column of `issues.csv`, which holds all that `apply` needs to know of a row.

So a row means the same wherever it is sorted or copied to, whatever a spreadsheet does to the other cells.
"""

import base64
import json
from typing import Any, NamedTuple

from pydantic import TypeAdapter

from finpuds.audit.decisions.fingerprint import Spans
from finpuds.audit.decisions.ledger import VERSION, Place
from finpuds.audit.decisions.modes import ModeName
from finpuds.errors import FinpudsError

PREFIX = f"fp{VERSION}_"


class IssueId(NamedTuple):
    mode: ModeName
    places: tuple[Place, ...]  # the issue's own, then the same words in other annotators' labellings
    suggested: Spans
    invalid: bool  # whether the tags are an invalid sequence
    shown: tuple[str, ...]  # the decisions of earlier rounds that the row showed as accepted
    withdrawn: int  # how many decisions had been replaced or undone, so that one made again gets a new id
    reading: dict[str, Any]

    def __str__(self) -> str:
        """ASCII that starts with a letter, which no spreadsheet takes for a number or a date."""
        packed = json.dumps(self, separators=(",", ":")).encode()
        return PREFIX + base64.urlsafe_b64encode(packed).decode().rstrip("=")


_ISSUE_ID = TypeAdapter(IssueId)


def parse_id(text: str) -> IssueId:
    try:
        return _ISSUE_ID.validate_json(base64.urlsafe_b64decode(text.removeprefix(PREFIX) + "=="))
    except ValueError:
        raise damaged(text) from None


def damaged(text: str) -> FinpudsError:
    return FinpudsError(
        f'the id "{text[:24]}" is damaged, or from a newer finpuds; leave ids as the audit wrote them'
    )
