"""What reviewers decide, how it is stored, and how it becomes corrected data."""

from finpuds.audit.decisions.carry_over import decided_labels
from finpuds.audit.decisions.files import earlier_decisions
from finpuds.audit.decisions.ledger import Ledger

__all__ = ["Ledger", "decided_labels", "earlier_decisions"]
