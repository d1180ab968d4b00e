"""The public functions, one per command. They take the commands' options, and return what is printed.

Wherever a function takes data, that is a file, a pandas DataFrame or spaCy Docs. Bad input raises
`finpuds.errors.FinpudsError`, whose message says what to do.

These keywords, `**reading` in the signatures, say how to read data whose layout is not plain by itself:

    text_column: The column with the text or the tokens.
    label_column: The column with the labels, or a column of 0 and 1 per category, as "A,B,C".
    format: The name of the file's layout.
    tag_names: The names of numbered tags or labels, from number 0.
    span_group: The key in `doc.spans` to read as the entities.
    annotators: The columns that each hold one annotator's labels.
    annotator_column: The column that says who labelled each row.
"""

from finpuds.api.auditing import audit, load_audit
from finpuds.api.augmenting import augment, preview
from finpuds.api.checking import check
from finpuds.api.comparing import compare
from finpuds.api.converting import convert
from finpuds.api.distilling import distill
from finpuds.api.models import evaluate, predict, train
from finpuds.api.reviewing import apply, review

__all__ = [
    "apply",
    "audit",
    "augment",
    "check",
    "compare",
    "convert",
    "distill",
    "evaluate",
    "load_audit",
    "predict",
    "preview",
    "review",
    "train",
]
