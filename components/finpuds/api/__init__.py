"""The public functions, one per command. They take the commands' options, and return what is printed."""

from finpuds.api.auditing import audit, load_audit
from finpuds.api.augmenting import augment, preview
from finpuds.api.comparing import compare
from finpuds.api.converting import convert
from finpuds.api.models import evaluate, predict, train
from finpuds.api.reviewing import apply

__all__ = [
    "apply",
    "audit",
    "augment",
    "compare",
    "convert",
    "evaluate",
    "load_audit",
    "predict",
    "preview",
    "train",
]
