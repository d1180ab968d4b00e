"""Which of a table's columns has what, by their names."""

from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from finpuds.errors import FinpudsError
from finpuds.formats.labels import label_key, tidy
from finpuds.formats.records import ReadOptions

TEXT = ("text", "tekst", "sentence", "data")
TOKENS = ("tokens", "words")
WORD = ("word", "token", "ord", "form")
TAGS = ("ner_tags", "tags", "ner")
SPANS = ("spans", "entities", "ents")
LABELS = ("polarity", "label", "labels", "cats", "accept", "choices", *SPANS)
DOCUMENT_START = "docstart"
SPAN_GROUPS = "span_groups"


def expected_names(options: ReadOptions) -> list[str]:
    """Return the names by which a header is told from other rows. A number could be any cell."""
    given = [options.text_column, options.label_column, *(options.label_column or "").split(",")]
    return [*TEXT, *TOKENS, *WORD, *LABELS, *TAGS, "tag", *(x for x in given if x and not x.isdecimal())]


def find(keys: Sequence[str], *names: str) -> list[str]:
    """Return the keys that have those names, in any letter case; else the column of that number from 1."""
    found = [[key for key in keys if label_key(key) == label_key(name)] for name in names]
    for same in found:
        if len(same) > 1:
            raise FinpudsError(f'{len(same)} columns are named "{tidy(same[0])}"; rename all but one')
    numbered = [key for number, key in enumerate(keys, 1) if str(number) in names]
    return [key for same in found for key in same] or numbered


def no_column(name: str, keys: Sequence[str], option: str) -> str:
    if all(key.startswith("column ") for key in keys):
        return "the table has no header; give its columns' numbers with --text-column and --label-column"
    shown = ", ".join(f'"{key[:40]}"' for key in keys[:12])
    return (
        f'there is no column "{name}", only {shown}; give the name or number of the right one with {option}'
    )


class Roles(NamedTuple):
    """A row's own keys for each role."""

    text: str | None
    tokens: str | None
    labels: list[str]
    tags: list[str]


@lru_cache(maxsize=256)
def roles_of(keys: tuple[str, ...], text_column: str | None, label_column: str | None) -> Roles:
    texts = find(keys, *([text_column] if text_column else TEXT))
    tokens = texts if text_column else find(keys, *TOKENS)
    if not texts and not tokens:
        raise FinpudsError(no_column(text_column or "text", keys, "--text-column"))
    labels = find(keys, *([label_column] if label_column else LABELS))
    tags = labels if label_column else find(keys, *TAGS) + labels
    return Roles(next(iter(texts), None), next(iter(tokens), None), labels, tags)
