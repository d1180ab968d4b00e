"""Giving all annotators' copies of a text the same tokens, so that their labels can be compared word by word.

Reading splits a word where a span ends inside it, and so only for the annotators who marked that span.
"""

from collections import defaultdict
from dataclasses import replace
from itertools import pairwise
from typing import Any

import numpy as np
from spacy.attrs import ENT_IOB, ENT_TYPE, SENT_START
from spacy.tokens import Doc

from finpuds import formats
from finpuds.tasks.tags import BEGIN, INSIDE
from finpuds.training.datasets import Labelled


def with_shared_tokens(data: Labelled) -> Labelled:
    annotated = [doc for doc in data.docs if formats.source(doc).annotator]
    starts: defaultdict[str, set[int]] = defaultdict(set)
    for doc in annotated:
        starts[doc.text].update(doc.to_array("IDX").tolist())
    split = {id(doc): _split(doc, starts[doc.text]) for doc in annotated if len(starts[doc.text]) > len(doc)}
    files = {path: [split.get(id(doc), doc) for doc in docs] for path, docs in data.files.items()}
    return replace(data, files=files)


def _split(doc: Doc, starts: set[int]) -> Doc:
    """Return a copy in which a token begins at each of the characters `starts` that lie inside a word."""
    words, spaces, origins = [], [], []
    for token in doc:
        cuts = [0, *(at for at in range(1, len(token)) if token.idx + at in starts), len(token)]
        words += [token.text[start:end] for start, end in pairwise(cuts)]
        spaces += [*[False] * (len(cuts) - 2), bool(token.whitespace_)]
        origins += [token.i] * (len(cuts) - 1)
    attrs: Any = [ENT_IOB, ENT_TYPE, SENT_START]
    array: Any = doc.to_array(attrs)[origins]
    continues = np.diff(origins, prepend=-1) == 0
    array[continues & (array[:, 0] == BEGIN), 0] = INSIDE
    array[continues, 2] = 0
    copy = Doc(doc.vocab, words=words, spaces=spaces).from_array(attrs, array)
    copy.cats, copy.user_data = doc.cats, doc.user_data
    return copy
