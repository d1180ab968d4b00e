"""Columns with a value per token that a Doc has attributes for. Most are named as in CoNLL-U."""

import re
from itertools import pairwise
from typing import Any

import numpy as np
from spacy.parts_of_speech import IDS
from spacy.tokens import Doc

ATTRIBUTES = {"lemma": "LEMMA", "upos": "POS", "xpos": "TAG", "feats": "MORPH", "kb_id": "ENT_KB_ID"}
_VALID = {"upos": "|".join(IDS), "feats": r"([^=|]+=[^=|]+(\|[^=|]+=[^=|]+)*)?"}


def _is_tree(heads: list[Any]) -> bool:
    """spaCy derives sentences from heads, so anything but one tree would move the file's boundaries."""
    children: dict[str, list[int]] = {}
    for word, head in enumerate(heads, 1):
        children.setdefault(str(head), []).append(word)
    reached = list(children.get("0", []))
    for word in reached:
        reached += children.get(str(word), [])
    return len(children.get("0", [])) == 1 and len(reached) == len(heads)


def set_attributes(doc: Doc, columns: dict[str, list[Any]], bounds: list[int]) -> dict[str, list[Any]]:
    """Give the Doc its sentences and what it can hold of the columns, and return the other columns."""
    left = dict(columns)
    keys: dict[str, Any] = {}
    for name in ATTRIBUTES.keys() & columns.keys():
        add = doc.vocab.morphology.add if name == "feats" else doc.vocab.strings.add
        values = [str(value or "") for value in columns[name]]
        known = {x: add(x) for x in set(values) if re.fullmatch(_VALID.get(name, ".*"), x)}
        keys[ATTRIBUTES[name]] = [known.get(value, 0) for value in values]
        if known.keys() >= set(values):
            del left[name]
    heads = [columns.get("head", [])[start:end] for start, end in pairwise(bounds)]
    if "deprel" in columns and all(map(_is_tree, heads)):
        steps = [int(head) and int(head) - word for own in heads for word, head in enumerate(own, 1)]
        relations = zip(left.pop("deprel"), steps, strict=True)
        keys["DEP"] = [doc.vocab.strings.add(str(x or "dep") if step else "ROOT") for x, step in relations]
        keys["HEAD"] = np.array(steps).astype(np.uint64)
        del left["head"]
    else:
        keys["SENT_START"] = np.full(len(doc), -1).astype(np.uint64)
        keys["SENT_START"][bounds[:-1]] = 1
    array: Any = np.column_stack([np.asarray(values, dtype=np.uint64) for values in keys.values()])
    doc.from_array([*keys], array)
    return left


def has_attributes(doc: Doc) -> bool:
    return bool(doc.to_array([*ATTRIBUTES.values(), "DEP"]).any())


def attribute_columns(doc: Doc, bounds: list[int]) -> dict[str, list[Any]]:
    """Return those of the columns that the Doc has values for. Heads count from 1 in each sentence."""
    columns: dict[str, list[Any]] = {}
    for name, attribute in (ATTRIBUTES | {"deprel": "DEP"}).items():
        if (keys := doc.to_array(attribute)).any():
            columns[name] = [doc.vocab.strings[key] or None for key in keys.tolist()]
    if "deprel" in columns:
        steps = doc.to_array("HEAD").astype(np.int64).tolist()
        numbers = (n for start, end in pairwise(bounds) for n in range(1, end - start + 1))
        columns["head"] = [step and number + step for number, step in zip(numbers, steps, strict=True)]
        columns["deprel"] = ["root" if x == "ROOT" else x for x in columns["deprel"]]
    return columns
