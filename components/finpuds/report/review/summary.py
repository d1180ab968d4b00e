"""The tables at the top of the review page. A row holds the issues that it counts, so a click opens just those."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from itertools import product
from typing import Any, NamedTuple

import regex

from finpuds.audit.decisions.modes import Mode

MAX_WORDS = 30
_WORD = regex.compile(r"[\p{L}\p{M}]+")


class SummaryRow(NamedTuple):
    name: str
    note: str
    issues: list[int]


def summarise(
    mode: Mode, issues: Sequence[Mapping[str, Any]], texts: Sequence[str], corpus: Sequence[str]
) -> dict[str, list[SummaryRow]]:
    """`texts` has each issue's sentence, and `corpus` all that were audited."""
    kinds, confusions, mentions = defaultdict(list), defaultdict(list), defaultdict(list)
    for index, (issue, text) in enumerate(zip(issues, texts, strict=True)):
        kinds[issue["kind"], ""].append(index)
        for given, suggested in product(issue["goes"] or ["none"], issue["comes"] or ["none"]):
            if given != suggested:
                confusions[f"{given} → {suggested}", ""].append(index)
        if mention := mode.mention(text, issue["start"], issue["end"]):
            mentions[mention, _change(issue)].append(index)
    words = _largest(mentions) if mentions else _typical_words(texts, corpus)
    return {"kinds": _largest(kinds), "confusions": _largest(confusions), "words": words[:MAX_WORDS]}


def _largest(groups: Mapping[tuple[str, str], list[int]]) -> list[SummaryRow]:
    return sorted((SummaryRow(*key, own) for key, own in groups.items()), key=lambda row: -len(row.issues))


def _change(issue: Mapping[str, Any]) -> str:
    given, suggested = (" + ".join(issue[side]) or "none" for side in ("goes", "comes"))
    return str(issue["kind"]) if given == suggested else f"{given} → {suggested}"


def _typical_words(texts: Sequence[str], corpus: Sequence[str]) -> list[SummaryRow]:
    """Plain counts would list "og" and "det", so words are ranked by their excess over chance."""
    found = defaultdict(list)
    for index, text in enumerate(texts):
        for word in _vocabulary(text):
            found[word].append(index)
    everywhere = Counter(word for text in corpus for word in _vocabulary(text))
    expected = {word: everywhere[word] * len(texts) / len(corpus) for word in found}
    excess = {
        word: (len(own) - expected[word]) / math.sqrt(expected[word])
        for word, own in found.items()
        if len(own) >= 2 and len(own) > expected[word]
    }
    ranked = sorted(excess, key=lambda word: -excess[word])
    return [SummaryRow(word, "", found[word]) for word in ranked]


def _vocabulary(text: str) -> Iterable[str]:
    return dict.fromkeys(_WORD.findall(text.lower()))
