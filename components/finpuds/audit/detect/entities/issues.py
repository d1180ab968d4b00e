"""Suspected errors in entities, as spans with a suggested fix."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

import numpy as np

from finpuds import formats
from finpuds.audit.choices import as_choices, group_sums, one_hot, shares
from finpuds.audit.detect.duplicates import disputed_votes, with_votes
from finpuds.audit.detect.entities.doubt import Doubt, doubt_words
from finpuds.audit.detect.entities.labels import entity_mentions
from finpuds.audit.detect.ranking import Labelling, Ranking
from finpuds.audit.detect.reasons import Usage, place
from finpuds.audit.evidence import Evidence
from finpuds.audit.findings import Issue, Kind, Mention, Sentence
from finpuds.audit.mentions import overlapping, within
from finpuds.tasks.tags import best_tags, merge_tags, type_of

POSSIBLE = 0.05  # the chance of being wrong from which a span is listed
# A span is a likely error from even odds. A model that has seen fewer names than this is often sure and wrong,
# so the bar then rises, to these odds at most.
ENOUGH_NAMES, HIGHEST_BAR = 5000, 40.0
# With no pretrained encoder to check it, a model that agrees with fewer of the names' words may just be poor.
LEAST_AGREEMENT = 0.85
# However often such a mistake is made, the evidence must give the suggestion a third of a chance.
MOST_BOOST = 2.0
# Where only B- and I- differ, the types say nothing. Such mistakes are about this rare.
BOUNDARY_ODDS = 0.05
# The model's choice between B and I is noise for a type that it hardly believes in, so the given one gets this.
GIVEN_PLACE = 0.02


def rank_entities(labelling: Labelling, evidence: Evidence) -> Ranking:
    units, sentences = labelling.units, labelling.sentences
    doubt = doubt_words(labelling, evidence)
    weights = _tag_weights(labelling, evidence, doubt)
    differs = np.add.reduceat((weights.argmax(axis=1) != units.given) & doubt.judged, units.starts) > 0
    usage, copies = Usage(sentences), _labelled_copies(labelling)
    bar = _odds_for_likely(labelling, evidence)
    found: defaultdict[int, list[Issue]] = defaultdict(list)
    for number in np.flatnonzero(differs).tolist():
        rows, sentence = units.rows_of(number), sentences[number]
        given, own, tags = units.given[rows], weights[rows], best_tags(weights[rows])
        for issue in _differences(number, sentence.given, entity_mentions(units.task, tags)):
            words = np.arange(issue.start, issue.end)
            if not doubt.judged[rows][words].all():
                continue
            if np.array_equal(type_of(tags[words]), type_of(given[words])):
                odds = BOUNDARY_ODDS * (own[words, tags[words]] / own[words, given[words]]).max()
                score, sure = min(odds / (1 + odds), 0.5), evidence.probs[rows][words, tags[words]].min()
            else:
                score = doubt.words[rows][words].max()
                sure = doubt.belief[rows][words, type_of(tags[words])].mean()
            reason = usage.reason(sentence, issue.kind, issue.given, issue.suggested, sure)
            issue = replace(issue, score=float(score), reason=reason, likely=bool(score > 1 - 1 / (1 + bar)))
            found[number].append(_against_copies(issue, sentence, copies[units.duplicates[number]].values()))
    for issue in _invalid_sequences(labelling):
        _insert(found[issue.sentence], issue)
    issues = [issue for own in found.values() for issue in own]
    return Ranking(doubt.sentences, issues, _as_tags(doubt.belief, evidence.probs), doubt.rare)


def _odds_for_likely(labelling: Labelling, evidence: Evidence) -> float:
    given = type_of(labelling.best)
    agrees = (merge_tags(evidence.probs).argmax(axis=1) == given)[given > 0]
    if not evidence.trained or not (evidence.views or agrees.sum() >= LEAST_AGREEMENT * len(agrees)):
        return np.inf
    names = max(sum(len(sentence.given) for sentence in labelling.sentences), 1)
    return float(min(max(ENOUGH_NAMES / names, 1) ** 1.5, HIGHEST_BAR))


def _as_tags(by_type: np.ndarray, tag_probs: np.ndarray) -> np.ndarray:
    """Share each type's weight between B and I as `tag_probs` does."""
    places = tag_probs + np.float32(1e-20)
    return np.asarray(places * (by_type / merge_tags(places))[:, type_of(np.arange(places.shape[1]))])


def _tag_weights(labelling: Labelling, evidence: Evidence, doubt: Doubt) -> np.ndarray:
    """Return `(words, tags)` weights, under which the best valid sequence is what to suggest.

    Whether a label is questioned depends on how common such a mistake is. What is suggested in its place
    does not: that is the likeliest other type. Equal sentences get equal weights.
    """
    units = labelling.units
    tags = as_choices(units.task, labelling.best)
    by_type = merge_tags(evidence.probs)
    if evidence.trained:
        given = one_hot(type_of(labelling.best), doubt.belief.shape[1])
        own = (doubt.belief * given).sum(axis=1)
        listed = doubt.words / (1 - doubt.words + 1e-9) / (POSSIBLE / (1 - POSSIBLE))
        boost = np.minimum(listed * own / (1 - own + 1e-9), MOST_BOOST).astype("float32")
        by_type = shares(doubt.belief * (given + (1 - given) * boost[:, None]) + 1e-12)
        by_type = np.where((given.any(axis=1) & ~doubt.judged)[:, None], given + 1e-6, by_type)
    weights = _as_tags(by_type, evidence.probs + GIVEN_PLACE * tags[:, 0])
    copies = units.matching_rows(units.duplicates)
    votes = disputed_votes(tags, labelling.decided, copies)
    unbiased = shares(group_sums(_as_tags(doubt.belief, evidence.probs), copies))[:, None]
    disputed = votes.any(axis=-1)
    return np.where(disputed, with_votes(unbiased + 1e-3, votes)[:, 0], shares(group_sums(weights, copies)))


def _differences(number: int, given: Sequence[Mention], suggested: Sequence[Mention]) -> Iterator[Issue]:
    """Yield an unscored issue for each cluster of overlapping mentions that only one side has."""
    known = set(given)
    for cluster in overlapping(known ^ set(suggested)):
        old, new = (tuple(m for m in cluster if (m in known) == side) for side in (True, False))
        if not old or not new:
            kind = Kind.SPURIOUS if old else Kind.MISSED
        else:
            same_words = [(m.start, m.end) for m in old] == [(m.start, m.end) for m in new]
            kind = Kind.WRONG_TYPE if same_words else Kind.BOUNDARY
        yield Issue(number, cluster[0].start, max(m.end for m in cluster), 0, kind, old, new, 0.0, "")


def _labelled_copies(labelling: Labelling) -> dict[int, dict[tuple[Mention, ...], Sentence]]:
    """Return, for each group of equal sentences, the first one with each labelling."""
    copies: defaultdict[int, dict[tuple[Mention, ...], Sentence]] = defaultdict(dict)
    for first, sentence in zip(labelling.units.duplicates.tolist(), labelling.sentences, strict=True):
        copies[first].setdefault(sentence.given, sentence)
    return copies


def _against_copies(issue: Issue, sentence: Sentence, copies: Iterable[Sentence]) -> Issue:
    """If an equal sentence has what is suggested, give that as the reason."""
    for other in copies:
        if other is not sentence and within(other.given, issue.start, issue.end) == issue.suggested:
            reading = " and ".join(mention.label for mention in issue.suggested) or "no entity"
            reason = f"the same sentence at {place(other, sentence)} has {reading} here"
            return replace(issue, kind=Kind.DUPLICATES, reason=reason)
    return issue


def _insert(issues: list[Issue], invalid: Issue) -> None:
    """Add an invalid sequence in the place of the other issues on its words, with their suggestion if it fits."""
    near = [issue for issue in issues if issue.start < invalid.end and invalid.start < issue.end]
    issues[:] = [issue for issue in issues if issue not in near]
    if len(near) == 1 and set(invalid.given) <= set(near[0].given):
        reason = f"{invalid.reason}; {near[0].reason}"
        invalid = replace(near[0], kind=Kind.INVALID, reason=reason, score=1.0, likely=True)
    issues.append(invalid)


def _invalid_sequences(labelling: Labelling) -> Iterator[Issue]:
    first = 0
    for doc in labelling.units.docs:
        starts = [start for start, _ in labelling.units.task.unit_bounds(doc)]
        for invalid in formats.invalid_tags(doc):
            number = int(np.searchsorted(starts, invalid.start, side="right")) - 1
            start, end = invalid.start - starts[number], invalid.end - starts[number]
            sentence = labelling.sentences[first + number]
            given = within(sentence.given, start, end)
            before = next((f"a word of {m.label}" for m in sentence.given if m.end == start), "no entity")
            reason = f"{' '.join(invalid.tags)} after {before} is not a valid sequence of tags"
            yield Issue(first + number, start, end, 0, Kind.INVALID, given, given, 1.0, reason, likely=True)
        first += len(starts)
