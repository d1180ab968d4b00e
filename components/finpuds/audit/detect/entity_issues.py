"""Suspected errors in entities, as spans with a suggested fix."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from finpuds import formats
from finpuds.audit.detect.reasons import Usage, place
from finpuds.audit.detect.word_doubt import doubt_words
from finpuds.audit.findings import Issue, Kind, Mention, Ranking, Sentence
from finpuds.audit.sentences import mentions_in
from finpuds.crossval.units import Units
from finpuds.tasks.tags import MISSING, best_tags, type_of

# Where only B- and I- differ, the types say nothing. Such slips are about this rare.
BOUNDARY_ODDS = 0.05


def rank_entities(
    units: Units, sentences: Sequence[Sentence], tag_probs: np.ndarray, neighbours: np.ndarray | None
) -> Ranking:
    doubt = doubt_words(units, tag_probs, neighbours)
    usage, labels = Usage(sentences), units.data.task.labels
    differs = np.add.reduceat(doubt.tag_weights.argmax(axis=1) != units.given, units.starts) > 0
    found: defaultdict[int, list[Issue]] = defaultdict(list)
    for number in np.flatnonzero(differs).tolist():
        rows = slice(units.starts[number], units.starts[number] + units.lengths[number])
        given, probs, sentence = units.given[rows], tag_probs[rows], sentences[number]
        tags = best_tags(weights := doubt.tag_weights[rows])
        for issue in _differences(number, sentence.given, mentions_in(tags, labels)):
            words = np.arange(issue.start, issue.end)
            if MISSING in given[words]:
                continue
            if np.array_equal(type_of(tags[words]), type_of(given[words])):
                odds = BOUNDARY_ODDS * (weights[words, tags[words]] / weights[words, given[words]]).max()
                score, sure = odds / (1 + odds), probs[words, tags[words]].min()
            else:
                score = doubt.words[rows][words].max()
                sure = doubt.belief[rows][words, type_of(tags[words])].mean()
            reason = usage.reason(sentence, issue.kind, issue.given, issue.suggested, sure)
            found[number].append(replace(issue, score=float(score), reason=reason))
    for issue in _disagreeing_duplicates(units, sentences, tag_probs):
        _insert(found[issue.sentence], issue)
    for issue in _invalid_sequences(units, sentences):
        _insert(found[issue.sentence], issue)
    issues = [issue for own in found.values() for issue in own]
    return Ranking(doubt.sentences, issues, float(doubt.sentences.mean()), ("O", *labels), doubt.joint)


def _differences(number: int, given: Sequence[Mention], suggested: Sequence[Mention]) -> Iterator[Issue]:
    """Yield an unscored issue for each cluster of overlapping mentions that only one side has."""
    clusters: list[list[Mention]] = []
    end = 0
    for mention in sorted(set(given) ^ set(suggested)):
        if mention.start >= end:
            clusters.append([])
        clusters[-1].append(mention)
        end = max(end, mention.end)
    known = set(given)
    for cluster in clusters:
        old, new = (tuple(m for m in cluster if (m in known) == side) for side in (True, False))
        if not old or not new:
            kind = Kind.SPURIOUS if old else Kind.MISSED
        else:
            same_words = [(m.start, m.end) for m in old] == [(m.start, m.end) for m in new]
            kind = Kind.WRONG_TYPE if same_words else Kind.BOUNDARY
        yield Issue(number, cluster[0].start, max(m.end for m in cluster), 0, kind, old, new, 0.0, "")


def _insert(issues: list[Issue], new: Issue) -> None:
    """Add an issue that is known for a fact. It takes the place of the model's issues on its words."""
    overlapping = [issue for issue in issues if issue.start < new.end and new.start < issue.end]
    issues[:] = [issue for issue in issues if issue not in overlapping]
    if len(overlapping) == 1 and new.kind == Kind.INVALID and set(new.given) <= set(overlapping[0].given):
        new = replace(
            overlapping[0], kind=new.kind, reason=f"{new.reason}; {overlapping[0].reason}", score=1.0
        )
    agreeing = [issue.score for issue in overlapping if issue.suggested == new.suggested]
    issues.append(replace(new, score=max([new.score, *agreeing])))


def _disagreeing_duplicates(
    units: Units, sentences: Sequence[Sentence], tag_probs: np.ndarray
) -> Iterator[Issue]:
    """Among equal sentences, the labelling that most have is suggested. The model settles a tie."""
    copies: defaultdict[tuple[str, ...], list[int]] = defaultdict(list)
    for number, sentence in enumerate(sentences):
        copies[sentence.words].append(number)
    for words, numbers in copies.items():
        if len({sentences[number].given for number in numbers}) == 1:
            continue
        rows = units.starts[numbers][:, None] + np.arange(len(words))
        whole = (units.given[rows] != MISSING).all(axis=1)
        numbers, rows = np.array(numbers)[whole].tolist(), rows[whole]
        if not numbers:
            continue
        votes = Counter(sentences[number].given for number in numbers)
        fit = np.log(tag_probs[rows].mean(axis=0) + 1e-12)[np.arange(len(words)), units.given[rows]].sum(
            axis=1
        )
        best = max(
            zip(numbers, fit, strict=True), key=lambda pair: (votes[sentences[pair[0]].given], pair[1])
        )[0]
        model = sentences[best]
        for number in numbers:
            own = sentences[number]
            for issue in _differences(number, own.given, model.given):
                reading = " and ".join(mention.label for mention in issue.suggested) or "no entity"
                reason = f"the same sentence at {place(model, own)} has {reading} here"
                share = votes[model.given] / (votes[model.given] + votes[own.given])
                yield replace(issue, kind=Kind.DUPLICATES, score=share, reason=reason)


def _invalid_sequences(units: Units, sentences: Sequence[Sentence]) -> Iterator[Issue]:
    first = 0
    for doc in units.docs:
        starts = [start for start, _ in units.bounds_in(doc)]
        for invalid in formats.invalid_tags(doc):
            within = int(np.searchsorted(starts, invalid.start, side="right")) - 1
            start, end = invalid.start - starts[within], invalid.end - starts[within]
            given = tuple(m for m in sentences[first + within].given if m.start < end and start < m.end)
            reason = _explain(invalid.tags, sentences[first + within], start)
            yield Issue(first + within, start, end, 0, Kind.INVALID, given, given, 1.0, reason)
        first += len(starts)


def _explain(tags: Sequence[str], sentence: Sentence, start: int) -> str:
    before = next((f"a word of {m.label}" for m in sentence.given if m.end == start), "no entity")
    return f"{' '.join(tags)} after {before} is not a valid sequence of tags"
